#pragma once

#include <leibler/distributions/bernoulli.hpp>
#include <leibler/distributions/independent.hpp>
#include <leibler/distributions/product.hpp>
#include <leibler/distributions/transformed.hpp>
#include <leibler/divergence/detail/univariate_kl.hpp>
#include <leibler/divergence/discrete_kl.hpp>

// KL divergence between distributions that are built from others.
namespace leibler {

template <detail::NotWeights P, detail::NotWeights Q>
auto kl_report(const P& p, const Q& q);

namespace detail {

template <class P, class Q>
auto kl_of_parts(const Independent<P>& p, const Independent<Q>& q) {
    const auto each = kl_report(p.elements(), q.elements());
    const auto sum = total(each.value);
    const double error = each.method == KlMethod::closed_form && HasClosedFormKl<P, Q>
                             ? formula_error(sum)
                             : each.error_bound * double(p.dimension());
    return KlResult<std::remove_const_t<decltype(sum)>>{sum, each.method, error};
}

template <class... Ps, class... Qs>
requires(sizeof...(Ps) == sizeof...(Qs)) auto kl_of_parts(const Product<Ps...>& p,
                                                          const Product<Qs...>& q) {
    const auto summed = [](const auto&... each) {
        using Real = real_t<decltype(each.value)...>;
        return KlResult<Real>{Real((working_t<Real>(each.value) + ...)), std::max({each.method...}),
                              (each.error_bound + ...)};
    };
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return summed(kl_report(std::get<I>(p.parts()), std::get<I>(q.parts()))...);
    }
    (std::index_sequence_for<Ps...>{});
}

/// One bijection on both sides leaves the divergence unchanged.
template <class P, class Q, std::equality_comparable B>
auto kl_of_parts(const Transformed<P, B>& p, const Transformed<Q, B>& q) {
    if (p.bijection() == q.bijection()) {
        return kl_report(p.base(), q.base());
    }
    if constexpr (ContinuousUnivariate<P> &&
                  std::floating_point<real_t<typename Transformed<P, B>::Scalar,
                                             typename Transformed<Q, B>::Scalar>>) {
        return univariate_kl(p, q);
    } else {
        fail<std::domain_error>(
            "kl_divergence: p and q have different bijections; use estimate_kl for this pair");
    }
}

template <class Real>
KlResult<Real> coin_result(const Probability<DoubleDouble>& p, const Probability<DoubleDouble>& q) {
    const DoubleDouble divergence = coin_divergence(p, q);
    const Real value =
        divergence < 1e-58 * min(p.value, p.complement) ? 0 : Real(divergence);  // only rounding
    return {value, KlMethod::closed_form, formula_error(value)};
}

/// A `Categorical` with two classes is a coin, but not one that `double` can state exactly.
template <std::floating_point P, std::floating_point S, int Classes>
auto kl_of_parts(const Bernoulli<P>& p, const Categorical<S, Classes>& q) {
    return q.classes() == 2 ? coin_result<real_t<P, S>>(p.template law<DoubleDouble>().p,
                                                        q.template as_coin<DoubleDouble>())
                            : univariate_kl(p, q);
}
template <std::floating_point S, int Classes, std::floating_point Q>
auto kl_of_parts(const Categorical<S, Classes>& p, const Bernoulli<Q>& q) {
    return p.classes() == 2 ? coin_result<real_t<S, Q>>(p.template as_coin<DoubleDouble>(),
                                                        q.template law<DoubleDouble>().p)
                            : univariate_kl(p, q);
}

template <class P, class Q>
concept Reducible = requires(const P& p, const Q& q) {
    kl_of_parts(p, q);
};

}  // namespace detail
}  // namespace leibler
