#pragma once

#include "support/testing.hpp"

/// KL by its definition, in long double. The two added terms sum to 0 and keep the rest from
/// cancelling.
template <class P, class Q>
long double defined_kl(const P& p, const Q& q) {
    const long double p_total = p.template cast<long double>().sum();
    const long double q_total = q.template cast<long double>().sum();
    long double sum = 0;
    for (Index i = 0; i < p.size(); ++i) {
        const long double a = p[i] / p_total;
        const long double b = q[i] / q_total;
        sum += a > 0 ? a * std::log(a / b) - (a - b) : b;
    }
    return sum;
}
