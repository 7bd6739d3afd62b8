/* The rules of the contract, in the order in which they are checked. Later ones rest on earlier ones. */
#ifndef VERIFY_CONTRACT_CHECKS_H
#define VERIFY_CONTRACT_CHECKS_H

#include "verify/contract_case.h"

typedef struct {
    const char *name, *promise;
    bool (*holds)(contract_case *self);
    bool (*applies)(const contract_case *self); /* NULL means always */
    bool for_samplers;                          /* the others would test only the harness's own features */
} contract_rule;

enum { CONTRACT_RULES = 12 };
extern const contract_rule contract_rules[CONTRACT_RULES];

#endif
