#pragma once

#include <leibler/distributions/categorical.hpp>
#include <leibler/divergence/detail/vector_forms.hpp>

// KL divergence between vectors of weights or logits.
namespace leibler {
namespace detail {

struct KullbackLeibler {
    static constexpr const char* name = "kl_divergence";

    template <class S, bool PLogits, bool QLogits, class P, class Q>
    static S of_vectors(const Check& check, Forms<PLogits, QLogits> forms, const NamedVector<P>& p,
                        const NamedVector<Q>& q, lane_t<S> pseudocount) {
        if constexpr (std::floating_point<S>) {
            return vector_kl<S>(check, forms, p, q, pseudocount);
        } else {
            return smoothed<S, PLogits>(p.values, pseudocount)
                .kl(smoothed<S, QLogits>(q.values, pseudocount));
        }
    }

    template <class P, class Q, std::floating_point S>
    static void by_lane(Forms<false, false> /*forms*/, const P& ps, const Q& qs, S pseudocount,
                        Index first, Index count, S* result) {
        constexpr Index lanes = lane_count<pack_t<S>>;
        if (count >= lanes && (ps.length() < 2 * lanes || (P::lie_across && Q::lie_across))) {
            weights_kl_by_lane(ps, qs, pseudocount, first, count, result);
        }
    }

private:
    template <class S, bool IsLogits, class Source>
    static Categorical<S> smoothed(const Source& values, double pseudocount) {
        std::vector<S> sums;
        for (Index i = 0; i < values.size; ++i) {
            sums.push_back(S(working_t<S>(values[i]) + pseudocount));
        }
        if constexpr (IsLogits) {
            return Categorical<S>(logits(sums));
        } else {
            return Categorical<S>(sums);
        }
    }
};

}  // namespace detail

/// KL(p ‖ q) = Σ p log(p/q) in nats, for two Eigen vectors, dense or sparse, or contiguous ranges.
/// Weights are normalised first, so counts work. A dense one may be wrapped in `logits`. For
/// `A.colwise()` or `A.rowwise()` it gives one value for each column or row.
template <class P, class Q>
requires detail::VectorPair<P, Q>
auto kl_divergence(const P& p, const Q& q, const KlOptions& options = {}) {
    return detail::over_vectors(detail::KullbackLeibler{}, p, q, options);
}

}  // namespace leibler
