#include "learners/learner.h"

const learner *const learners[] = {
    &ridge_learner,
    &logistic_learner,
    NULL,
};

const learner *learner_named(const char *name)
{
    for (size_t i = 0; learners[i]; i++)
        if (g_str_equal(learners[i]->name, name))
            return learners[i];
    return NULL;
}

learner_fit *learner_run(const learner *method, const sweep_pass *pass, const rfb_map *map, GError **error)
{
    learner_fit *fit = method->work.start(pass, map);
    if (method->work.finish(fit, error))
        return fit;
    method->work.release(fit);
    return NULL;
}

learner_fit *learner_fit_new(const sweep_pass *pass, const rfb_map *map)
{
    learner_fit *fit = g_new(learner_fit, 1);
    *fit = (learner_fit){pass, map, g_new0(linear_model, pass->width_count), g_new0(lambda_choice, pass->width_count)};
    return fit;
}

void learner_fit_free(learner_fit *fit)
{
    for (size_t i = 0; i < fit->pass->width_count; i++)
        linear_model_clear(&fit->models[i]);
    g_free(fit->models);
    g_free(fit->choices);
    g_free(fit);
}
