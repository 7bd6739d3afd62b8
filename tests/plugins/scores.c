/* Columns of the kinds that no built-in metric has. Linked into a copy of the program, they let the tests give `report`
 * and `compare` scores that are negative or better when higher. */
#include "results/column.h"

static const column_info columns[] = {
    {"evidence", "Log evidence", ROLE_SCORE, COMPARES_PREDICTIONS, VALUES_SIGNED, .higher_is_better = true,
     .reference = "exact_evidence", .validation = "held_out_evidence"},
    {"exact_evidence", "Exact log evidence", ROLE_REFERENCE, COMPARES_PREDICTIONS, VALUES_SIGNED},
    {"held_out_evidence", "Held-out log evidence", ROLE_DETAIL, COMPARES_PREDICTIONS, VALUES_SIGNED,
     .higher_is_better = true},
    {"log_loss", "Log loss", ROLE_SCORE, .range = VALUES_SIGNED},
    {"agreement", "Agreement", ROLE_SCORE, .range = VALUES_RATE, .higher_is_better = true},
};

__attribute__((constructor)) static void register_scores(void)
{
    for (size_t i = 0; i < sizeof columns / sizeof *columns; i++)
        column_register(&columns[i]);
}
