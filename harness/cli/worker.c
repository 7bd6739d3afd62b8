#include "cli/command.h"
#include "common/address_space.h"
#include "plugins/proxy.h"
#include "plugins/remote_pass.h"
#include "verify/verify.h"

#include <stdio.h>

static int serve(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    static const worker_job *const jobs[] = {&proxy_job, &pass_job, &command_job, &verify_job, NULL};
    g_autoptr(GError) error = NULL;
    if (!address_space_reserve_first(&error))
        return command_refuse(error);
    worker_serve(jobs);
    fputs("`rffbench worker` is for the program's own use; see `rffbench --help`\n", stderr);
    return STATUS_BAD_INPUT;
}

const command worker_command = {"worker", "", NULL, serve};
