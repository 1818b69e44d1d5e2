#pragma once

#include <leibler/core/checks.hpp>
#include <leibler/math/elementwise.hpp>

// Checks vectors of weights or logits, and finds what normalises them.
namespace leibler::detail {

/// A view of weights or logits, with what a message needs to point at one of its elements.
template <class Source>
struct NamedVector {
    Source values;
    Element first;         ///< the name of its first element
    Index index_step = 1;  ///< from one element's index to the next

    Element element(Index i) const {
        return {first.name, first.shape, first.index + i * index_step};
    }
};

template <class Source>
NamedVector<Source> named(const char* name, Source values) {
    return {values, {name, {values.size, 1}}};
}

template <class S>
bool check_weight(const Check& check, Element which, const S& weight) {
    return check.element(weight >= 0 && is_finite(weight), which, weight,
                         weight < 0 ? "a weight of 0 or more (wrap log weights in leibler::logits)"
                                    : "a finite weight");
}

/// Weights times `factor`, a power of two, add up to `total`, which is near 1.
template <class S>
struct WeightScale {
    S factor = 1;
    S total = 1;
};

template <class S, class Source>
WeightScale<S> checked_weight_scale(const Check& check, const NamedVector<Source>& weights,
                                    const S& pseudocount = S(0)) {
    using T = pack_t<S>;
    const Source values = weights.values;
    const auto scaled_total = [&](S factor) {
        return sum_elements<T>(values.size, [=](Index at) {
            const T weight = load<T>(values, at);
            return select(weight >= 0, weight * factor + pseudocount * factor,
                          limits<T>::quiet_NaN());
        });
    };
    S factor = 1;
    S total = scaled_total(factor);
    if (!is_finite(total)) [[unlikely]] {
        for (Index i = 0; i < values.size; ++i) {
            if (!check_weight(check, weights.element(i), S(values[i]))) {
                return {};
            }
        }
        factor = S(0x1p-48);
        total = scaled_total(factor);
    }
    if (!check.value(total > 0, "the weights from ", weights.element(0),
                     " on have a total of zero; expected a total above 0")) {
        return {};
    }
    const S inverse = 1 / min(power_of_two_below(total), factor / limits<S>::min());
    return {factor * inverse, total * inverse};
}

template <class X>
bool check_logit(const Check& check, Element which, const X& logit) {
    using S = working_t<real_t<X>>;
    return check.element(S(logit) < infinity<S>, which, logit,
                         "a finite logit, or -inf for a mask");
}

/// Names the first logit that is NaN or +inf, or else says that all are masked.
template <class Source>
LEIBLER_NOINLINE bool check_logits(const Check& check, const NamedVector<Source>& logits) {
    bool any_class = false;
    for (Index i = 0; i < logits.values.size; ++i) {
        const auto& logit = logits.values[i];
        using S = working_t<real_t<decltype(logit)>>;
        if (!check_logit(check, logits.element(i), logit)) {
            return false;
        }
        any_class = any_class || S(logit) > -infinity<S>;
    }
    return check.value(any_class, "the logits from ", logits.element(0),
                       " on are all -inf; expected at least one finite logit");
}

}  // namespace leibler::detail
