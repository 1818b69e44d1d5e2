#pragma once

#include <leibler/distributions/detail/univariate.hpp>

namespace leibler {

/// The sum of `d.log_density` over the data: over its elements for a univariate distribution, and
/// over its columns for a vector-valued one. Any other range is summed item by item.
template <class D, class Data>
auto log_likelihood(const D& d, const Data& data) {
    if constexpr (requires { d.log_likelihood(data); }) {
        return d.log_likelihood(data);
    } else if constexpr (detail::Batched<D> && NumberArray<Data>) {
        return detail::total(d.log_density(data));
    } else {
        const auto sum_over = [&](const auto& items) {
            using Real = scalar_t<decltype(d.log_density(*std::begin(items)))>;
            detail::CompensatedSum<detail::working_t<Real>> sum;
            for (const auto& item : items) {
                sum.add(d.log_density(item));
            }
            return Real(sum.value());
        };
        if constexpr (!EigenDense<Data>) {
            return sum_over(data);
        } else if constexpr (requires { d.dimension(); } || !HasLogDensity<D, scalar_t<Data>>) {
            const auto& columns = data.eval();
            return sum_over(columns.colwise());
        } else {
            const auto& elements = detail::evaluated(data);
            return sum_over(elements.reshaped());
        }
    }
}

}  // namespace leibler
