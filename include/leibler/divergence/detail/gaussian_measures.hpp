#pragma once

#include <leibler/divergence/detail/gaussian_kl.hpp>

// Closed forms between Gaussians. The Rényi divergence of order a is that of Gil, Alajaji and
// Linder (2013), written around V = a Q + (1 - a) P so that nothing cancels to first order:
//     a δᵀ V⁻¹ δ / 2 + KL(P || V) + a KL(Q || V) / (1 - a).
namespace leibler::detail {

template <class T>
double normal_renyi(const NormalLaw<T>& p, const NormalLaw<T>& q, double order) {
    if (order == 0) {
        return 0;
    }
    // The variances, in units of the larger.
    const bool p_is_wider = quotient(p.scale, q.scale).log > 0;
    const Quotient<T> narrow = p_is_wider ? quotient(q.scale, p.scale) : quotient(p.scale, q.scale);
    const T gap = -narrow.minus_one * (2 + narrow.minus_one);
    const T least = exp(2 * narrow.log);
    const T share = p_is_wider ? order : 1 - order;  // of the smaller, in V
    const T v = gap < 0.5 ? 1 - share * gap : (p_is_wider ? 1 - order : order) + share * least;
    if (!(v > 0)) {
        return infinity<T>;
    }
    const T of_least =
        ratio(v, least, T((1 - share) * gap), [&] { return log(v) - 2 * narrow.log; }).deviance / v;
    const T of_most = ratio(v, T(1), T(-share * gap)).deviance / v;
    const T z = standardize(p.loc, q.loc, p_is_wider ? p.scale : q.scale);
    return order * z / (2 * v) * z + ((p_is_wider ? of_most : of_least) +
                                      order / (1 - order) * (p_is_wider ? of_least : of_most)) /
                                         2;
}

/// The standard normal mass from z - gap to z, which keeps its digits however short the gap.
template <class T>
T normal_mass_before(const T& z, const T& gap) {
    const T other = z - gap;
    const auto from = [](const T& near, const T& width) {
        return near < 40
                   ? exp(-near / 2 * near - half_log_two_pi<T>()) * normal_integral(near, width)
                   : 0;
    };
    return (z < 0) == (other < 0) ? from(min(abs(z), abs(other)), abs(gap))
                                  : from(0, abs(z)) + from(0, abs(other));
}

/// The sum of the gaps between the two cdfs, at the points where the densities cross.
template <class T>
double normal_total_variation(const NormalLaw<T>& p, const NormalLaw<T>& q) {
    const Quotient<T> r = quotient(p.scale, q.scale);
    if (r.log > 0 && quotient(q.scale, p.scale).log < 0) {
        return normal_total_variation(q, p);
    }
    // A point z in the units of the narrower p is t z - k in those of q.
    const T k = abs(standardize(p.loc, q.loc, q.scale));
    const T t = exp(r.log);
    const T shortfall = abs(r.minus_one);
    const T root = std::hypot(k, sqrt(2 * abs(r.log) * shortfall * (1 + t)));
    if (root == 0 || k > 100) {
        return root == 0 ? 0 : 1;
    }
    const T near = (k * k + 2 * abs(r.log)) / (t * k + root);
    const T far = -(t * k + root) / (shortfall * (1 + t));
    const T at_far =
        is_finite(far) ? normal_mass_before(far, T(-2 * abs(r.log) * shortfall / (k + root))) : 0;
    return min(T(1), normal_mass_before(near, T(shortfall * near + k)) + at_far);
}

template <class D>
Covariance<double, Eigen::Dynamic> full_covariance(const Check& check, const D& d) {
    if constexpr (gaussian_form<D> == GaussianForm::full) {
        return d.factored().template cast<double, Eigen::Dynamic>();
    } else {
        return {check, "covariance", d.covariance(), d.dimension()};
    }
}

template <class Factor>
double covariance_renyi(const Factor& p, const Factor& q, Eigen::VectorXd shift, double order) {
    const double forward = covariance_kl(p, q);
    // The rounding of V would show here, where the order only scales KL.
    if (forward * square(max(order, 1.0)) < 1e-21) {
        q.whiten_columns(shift);
        return order * (shift.squaredNorm() / 2 + forward);
    }
    const Eigen::MatrixXd blend =
        order > 1 ? Eigen::MatrixXd(q.matrix() + (1 - order) * (p.matrix() - q.matrix()))
                  : order * q.matrix() + (1 - order) * p.matrix();
    Verdict verdict;
    const Factor v(Check("renyi_divergence", &verdict), "", blend, shift.size());
    if (!verdict.valid) {
        return infinity<double>;
    }
    v.whiten_columns(shift);
    return order * shift.squaredNorm() / 2 +
           max(0.0, covariance_kl(p, v) + order / (1 - order) * covariance_kl(q, v));
}

template <class P, class Q>
double gaussian_renyi(const Check& check, const P& p, const Q& q, double order) {
    check.same_size("p", p.dimension(), "q", q.dimension());
    return covariance_renyi(full_covariance(check, p), full_covariance(check, q),
                            p.mean().template cast<double>() - q.mean().template cast<double>(),
                            order);
}

}  // namespace leibler::detail
