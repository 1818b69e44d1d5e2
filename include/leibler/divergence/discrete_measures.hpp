#pragma once

#include <leibler/divergence/detail/f_divergences.hpp>
#include <leibler/divergence/discrete_kl.hpp>

// Other measures between vectors. Each takes what `kl_divergence` takes, and keeps its relative
// accuracy however close p is to q.
namespace leibler {
namespace detail {

struct Jeffreys {
    static constexpr const char* name = "jeffreys_divergence";

    template <class S, bool PLogits, bool QLogits>
    static S of_vectors(const Check& check, Forms<PLogits, QLogits> forms, const auto& p,
                        const auto& q, lane_t<S> pseudocount) {
        const S forward = KullbackLeibler::of_vectors<S>(check, forms, p, q, pseudocount);
        return forward +
               KullbackLeibler::of_vectors<S>(check, Forms<QLogits, PLogits>{}, q, p, pseudocount);
    }
};

}  // namespace detail

/// The Jensen-Shannon divergence: the mean KL from p and from q to (p + q) / 2, from 0 to log 2.
template <class P, class Q>
requires detail::VectorPair<P, Q>
auto js_divergence(const P& p, const Q& q, const KlOptions& options = {}) {
    return detail::over_vectors(detail::JensenShannon{}, p, q, options);
}

/// KL(p ‖ q) + KL(q ‖ p), which is also called the population stability index.
template <class P, class Q>
requires detail::VectorPair<P, Q>
auto jeffreys_divergence(const P& p, const Q& q, const KlOptions& options = {}) {
    return detail::over_vectors(detail::Jeffreys{}, p, q, options);
}

/// log(Σ p^order q^(1 - order)) / (order - 1), for an order from 0 to infinity. Order 1 is KL.
template <class P, class Q>
requires detail::VectorPair<P, Q>
auto renyi_divergence(const P& p, const Q& q, double order, const KlOptions& options = {}) {
    return order == 1 ? kl_divergence(p, q, options)
                      : detail::over_vectors(detail::Renyi(order), p, q, options);
}

/// √(Σ (√p - √q)² / 2), from 0 to 1.
template <class P, class Q>
requires detail::VectorPair<P, Q>
auto hellinger_distance(const P& p, const Q& q, const KlOptions& options = {}) {
    return detail::over_vectors(detail::Hellinger{}, p, q, options);
}

/// Σ |p - q| / 2, from 0 to 1.
template <class P, class Q>
requires detail::VectorPair<P, Q>
auto total_variation_distance(const P& p, const Q& q, const KlOptions& options = {}) {
    return detail::over_vectors(detail::TotalVariation{}, p, q, options);
}

}  // namespace leibler
