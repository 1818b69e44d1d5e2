#pragma once

#include <leibler/math/weights.hpp>
#include <vector>

namespace leibler::detail {

/// An Eigen sparse vector, matrix, block or expression. Only its user needs Eigen's sparse module.
template <class X>
concept SparseWeights = !EigenDense<X> && requires(const X& x) {
    x.toDense();
    x.innerVector(0);
};

/// The stored weights, each with its index in column-major order, in the order of storage.
template <class S, SparseWeights X>
std::vector<std::pair<Index, S>> stored_weights(const Check& check, const char* name, const X& x) {
    std::vector<std::pair<Index, S>> stored;
    for (Index outer = 0; outer < x.outerSize(); ++outer) {
        for (Eigen::InnerIterator<X> entry(x, outer); entry; ++entry) {
            const auto& [index, weight] =
                stored.emplace_back(entry.row() + entry.col() * x.rows(), S(entry.value()));
            check_weight(check, {name, {x.rows(), x.cols()}, index}, weight);
        }
    }
    return stored;
}

/// The weights of two vectors, in the classes that either of them stores.
template <class S>
std::array<std::vector<S>, 2> side_by_side(const std::vector<std::pair<Index, S>>& p,
                                           const std::vector<std::pair<Index, S>>& q) {
    std::array<std::vector<S>, 2> both;
    for (auto a = p.begin(), b = q.begin(); a != p.end() || b != q.end();) {
        const bool in_p = a != p.end() && (b == q.end() || a->first <= b->first);
        const bool in_q = b != q.end() && (a == p.end() || b->first <= a->first);
        both[0].push_back(in_p ? (a++)->second : 0);
        both[1].push_back(in_q ? (b++)->second : 0);
    }
    return both;
}

}  // namespace leibler::detail
