#pragma once

#include <leibler/core/checks.hpp>
#include <leibler/core/support.hpp>
#include <numeric>
#include <vector>

// Lists the points of a finite support, each as one flat vector.
namespace leibler::detail {

template <class Support>
inline constexpr bool is_countable =
    is_integer_interval<Support> || std::same_as<Support, CountVectors>;
template <class Support>
inline constexpr bool is_countable<EachElement<Support>> = is_countable<Support>;
template <class... Supports>
inline constexpr bool is_countable<std::tuple<Supports...>> = (is_countable<Supports> && ...);

/// One coordinate. If it `shares` a total with that many before it, they leave it less than `high`.
struct CountRange {
    double low;
    double high;
    Index shares = 0;
    bool takes_the_rest = false;
};

/// Appends the ranges of a support, and returns its number of points.
template <class Support>
double add_ranges(const Support& support, std::vector<CountRange>& ranges, Index dimension = 1) {
    double count = 1;
    if constexpr (is_integer_interval<Support>) {
        const auto element = [](auto ends, Index i) {
            return double(data_of(ends)[Number<decltype(ends)> ? 0 : i]);
        };
        for (Index i = 0; i < dimension; ++i) {
            ranges.push_back({element(support.low, i), element(support.high, i)});
            count *= ranges.back().high - ranges.back().low + 1;
        }
    } else if constexpr (std::same_as<Support, CountVectors>) {
        for (Index i = 0; i < support.dimension; ++i) {
            ranges.push_back({0, double(support.total), i, i + 1 == support.dimension});
            count *= i > 0 ? double(support.total + i) / double(i) : 1;
        }
    } else if constexpr (requires { support.support; }) {
        count = add_ranges(support.support, ranges, support.dimension);
    } else {
        std::apply([&](const auto&... part) { ((count *= add_ranges(part, ranges)), ...); },
                   support);
    }
    return count;
}

template <class Support, class Visit>
void for_each_point(const Check& check, const Support& support, const Visit& visit) {
    std::vector<CountRange> ranges;
    const double count = add_ranges(support, ranges);
    check.value(count <= 0x1p28, "the proposal has ", count,
                " points; expected at most 2^28, or else a call of elbo");
    std::vector<double> point(ranges.size());
    const auto highest = [&](std::size_t k) {
        return ranges[k].high - std::accumulate(&point[k] - ranges[k].shares, &point[k], 0.0);
    };
    for (std::size_t next = 0;; ++point[next - 1]) {
        for (; next < ranges.size(); ++next) {
            point[next] = ranges[next].takes_the_rest ? highest(next) : ranges[next].low;
        }
        visit(point);
        while (next > 0 && point[next - 1] >= highest(next - 1)) {
            --next;
        }
        if (next == 0) {
            return;
        }
    }
}

}  // namespace leibler::detail
