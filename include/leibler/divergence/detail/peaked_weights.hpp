#pragma once

#include <leibler/math/exponential.hpp>
#include <leibler/math/weights.hpp>

namespace leibler::detail {

/// One checked vector of weights or logits, relative to its likeliest class.
template <class S, bool IsLogits, class Source>
class PeakedWeights {
public:
    using T = pack_t<S>;

    PeakedWeights(const Check& check, const NamedVector<Source>& vector, const S& pseudocount)
        : values_(vector.values), pseudocount_(pseudocount), top_(largest<T>(values_)) {
        if constexpr (!IsLogits) {
            factor_ = checked_weight_scale(check, vector, pseudocount).factor;
            top_ = top_ * factor_ + pseudocount * factor_;
        }
        const auto [others, tied] = sum_elements<T, 2>(values_.size, [*this](Index at) {
            const T w = weight(at);
            return std::array<T, 2>{select(w < peak(), w, T(0)), select(w < peak(), T(0), w)};
        });
        rest_ = others + (tied - peak());
        if (!is_finite(rest_)) [[unlikely]] {
            check_logits(check, vector);
        }
    }

    S total() const { return peak() + rest_; }

    T weight(Index at) const {
        const T given = load<T>(values_, at);
        return IsLogits ? exp(given - top_) : mul_add(given, factor_, pseudocount_ * factor_);
    }

    /// Whether the weight is exactly 0, and has not merely underflowed.
    mask_t<T> is_empty(Index at) const {
        const T given = load<T>(values_, at);
        return IsLogits ? given == -infinity<T> : given + pseudocount_ == 0;
    }

    /// Two parts that are never negative, so it keeps its digits when one class has nearly all.
    S entropy() const {
        const S below_peak = sum_elements<T>(values_.size, [*this](Index at) {
            const T w = weight(at);
            const T drop = IsLogits ? top_ - load<T>(values_, at)
                                    : ratio(T(top_), select(w > 0, w, T(top_))).log;
            return weighted(w, drop);
        });
        return below_peak / total() + log1p(S(rest_ / peak()));
    }

private:
    S peak() const { return IsLogits ? S(1) : top_; }

    Source values_;
    S pseudocount_;
    S top_;
    S factor_ = 1;
    S rest_ = 0;  ///< the weight of all classes but one likeliest
};

}  // namespace leibler::detail
