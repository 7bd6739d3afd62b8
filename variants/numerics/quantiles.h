/* Quantile functions for u in (0, 1). GSL's own for these laws abort the program on some valid arguments. */
#ifndef NUMERICS_QUANTILES_H
#define NUMERICS_QUANTILES_H

/* Both underflow to 0, or overflow, far in the tails of very few degrees of freedom. */
double chi_squared_quantile(double u, double degrees);
/* Of X / Y, for independent chi-squared X and Y with these degrees of freedom. */
double chi_squared_ratio_quantile(double u, double above, double below);

/* lgamma, without its write to a global variable. */
double log_gamma(double x);

#endif
