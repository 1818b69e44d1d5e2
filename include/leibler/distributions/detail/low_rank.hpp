#pragma once

#include <leibler/distributions/detail/covariance.hpp>

namespace leibler::detail {

/// Eigen's blocked product pays only for built-in numbers.
template <class A, class B>
auto product(const A& a, const B& b) {
    using S = typename A::Scalar;
    if constexpr (Ieee<S>) {
        const SerialProducts serial(std::max(a.size(), b.size()));
        return (a * b).eval();
    } else {
        return a.lazyProduct(b).eval();
    }
}

/// The covariance F Fᵀ + D. With W = D^(-1/2) F, all that is factored is the small I + Wᵀ W.
template <class S, int Dim, int Rank>
class LowRank {
public:
    using Factor = Eigen::Matrix<S, Dim, Rank>;
    using Vector = Eigen::Matrix<S, Dim, 1>;

    LowRank() = default;

    LowRank(const Check& check, Factor factor, Vector diagonal)
        : factor_(std::move(factor)),
          diagonal_(std::move(diagonal)),
          inverse_root_(diagonal_.unaryExpr([](const S& x) { return S(1 / sqrt(x)); })),
          scaled_(inverse_root_.asDiagonal() * factor_) {
        Eigen::Matrix<S, Rank, Rank> gram = product(scaled_.transpose(), scaled_);
        gram.diagonal().array() += S(1);
        const Covariance<S, Rank> capacitance(check, "I + factorᵀ diagonal⁻¹ factor", gram,
                                              gram.rows());
        if (check.passed()) {
            inverse_root_of_gram_.setIdentity(gram.rows(), gram.rows());
            capacitance.whiten_columns(inverse_root_of_gram_, true);
            half_log_determinant_ = capacitance.half_log_determinant() +
                                    sum_elements<pack_t<S>>(diagonal_.size(), [&](Index at) {
                                        return log(load<pack_t<S>>(view(diagonal_), at));
                                    }) / 2;
        }
    }

    /// The same matrix in another scalar type, factored again at that precision.
    template <class Other>
    decltype(auto) cast() const {
        if constexpr (std::same_as<Other, S>) {
            return (*this);
        } else {
            return LowRank<Other, Dim, Rank>(Check("LowRankNormal"), factor_.template cast<Other>(),
                                             diagonal_.template cast<Other>());
        }
    }

    const Factor& factor() const { return factor_; }
    const Vector& diagonal() const { return diagonal_; }
    const S& half_log_determinant() const { return half_log_determinant_; }

    /// The squared Mahalanobis length of each column. It is the least |r - W u|² + |u|² over all u,
    /// which unlike Woodbury's formula subtracts nothing.
    template <class Columns>
    auto squared_lengths(const Columns& columns) const {
        auto r = (inverse_root_.asDiagonal() * columns).eval();
        const auto half_solved = product(inverse_root_of_gram_, product(scaled_.transpose(), r));
        const auto u = product(inverse_root_of_gram_.transpose(), half_solved);
        r -= product(scaled_, u);
        return (r.colwise().squaredNorm() + u.colwise().squaredNorm()).eval();
    }

    /// What the factor takes off each diagonal element of the inverse, as a share of 1 / D.
    Vector leverages() const {
        return product(scaled_, inverse_root_of_gram_.transpose()).rowwise().squaredNorm();
    }

private:
    Factor factor_;
    Vector diagonal_;
    Vector inverse_root_;
    Factor scaled_;
    Eigen::Matrix<S, Rank, Rank> inverse_root_of_gram_;
    S half_log_determinant_ = 0;
};

}  // namespace leibler::detail
