#pragma once

#include <leibler/math/exponential.hpp>
#include <leibler/math/gamma_functions.hpp>
#include <leibler/math/trigonometry.hpp>

namespace leibler::detail {

using LanePack = pack_t<double>;

/// A pack with its derivatives in `N` inputs. Running a formula on this differentiates it, so no
/// density states its own gradient.
template <int N>
struct Dual {
    using P = LanePack;
    

    P value;
    std::array<P, N> slopes;
    /// A bit for each input that the value depends on. The other slopes are exactly 0, even beside
    /// an infinity, and once inlined they cost nothing.
    unsigned inputs;

    Dual() = default;
    template <class X>
    requires std::is_arithmetic_v<X> || std::same_as<X, P> LEIBLER_INLINE Dual(X constant)
        : value(P(constant)), slopes{}, inputs(0) {}

    template <int Slot>
    LEIBLER_INLINE static Dual input(P at) {
        Dual result(at);
        result.slopes[Slot] = 1;
        result.inputs = 1U << Slot;
        return result;
    }

    /// The chain rule, for a result whose partial derivatives in a and b are given.
    LEIBLER_INLINE static Dual chain(P result, const Dual& a, P by_a, const Dual& b = 0,
                                     P by_b = 0) {
        Dual chained(result);
        chained.inputs = a.inputs | b.inputs;
#pragma GCC unroll 8
        for (int i = 0; i < N; ++i) {
            if (a.depends_on(i)) {
                const P part = by_a * a.slopes[i];
                chained.slopes[i] = b.depends_on(i) ? part + by_b * b.slopes[i] : part;
            } else if (b.depends_on(i)) {
                chained.slopes[i] = by_b * b.slopes[i];
            }
        }
        return chained;
    }

    LEIBLER_INLINE bool depends_on(int i) const { return ((inputs >> i) & 1) != 0; }

    friend Dual operator+(const Dual& a, const Dual& b) {
        return chain(a.value + b.value, a, 1, b, 1);
    }
    friend Dual operator-(const Dual& a, const Dual& b) {
        return chain(a.value - b.value, a, 1, b, -1);
    }
    friend Dual operator*(const Dual& a, const Dual& b) {
        return chain(a.value * b.value, a, b.value, b, a.value);
    }
    friend Dual operator/(const Dual& a, const Dual& b) {
        const P quotient = a.value / b.value;
        const P inverse = 1 / b.value;
        return chain(quotient, a, inverse, b, -quotient * inverse);
    }
    friend Dual operator-(const Dual& a) { return chain(-a.value, a, -1); }

    friend mask_t<P> operator<(const Dual& a, const Dual& b) { return a.value < b.value; }
    friend mask_t<P> operator<=(const Dual& a, const Dual& b) { return a.value <= b.value; }
    friend mask_t<P> operator>(const Dual& a, const Dual& b) { return a.value > b.value; }
    friend mask_t<P> operator>=(const Dual& a, const Dual& b) { return a.value >= b.value; }
    friend mask_t<P> operator==(const Dual& a, const Dual& b) { return a.value == b.value; }
    friend mask_t<P> operator!=(const Dual& a, const Dual& b) { return a.value != b.value; }
    friend mask_t<P> is_whole(const Dual& a) { return is_whole(a.value); }
    friend mask_t<P> is_finite(const Dual& a) { return is_finite(a.value); }
    friend double lane(const Dual& a, int i) { return lane(a.value, i); }

    friend Dual select(mask_t<P> mask, const Dual& a, const Dual& b) {
        Dual chosen(P(select(mask, a.value, b.value)));
        chosen.inputs = a.inputs | b.inputs;
#pragma GCC unroll 8
        for (int i = 0; i < N; ++i) {
            if (chosen.depends_on(i)) {
                chosen.slopes[i] = select(mask, a.slopes[i], b.slopes[i]);
            }
        }
        return chosen;
    }
    friend Dual min(const Dual& a, const Dual& b) { return select(a < b, a, b); }
    friend Dual max(const Dual& a, const Dual& b) { return select(b < a, a, b); }
    friend Dual abs(const Dual& a) {
        return chain(abs(a.value), a, select(a.value < 0, P(-1), P(1)));
    }

    friend Dual sqrt(const Dual& a) {
        const P root = sqrt(a.value);
        return chain(root, a, 0.5 / root);
    }
    friend Dual log(const Dual& a) { return chain(log(a.value), a, 1 / a.value); }
    friend Dual rare_log(const Dual& a) { return chain(rare_log(a.value), a, 1 / a.value); }
    friend Dual exp(const Dual& a) {
        const P power = exp(a.value);
        return chain(power, a, power);
    }

    /// `difference` is p - q, which keeps the slope of the deviance accurate near 0.
    friend Ratio<Dual> own_ratio(const Dual& p, const Dual& q, const Dual& difference) {
        const Ratio<P> r = ordinary_ratio(p.value, q.value, difference.value);
        const P inverse_q = 1 / q.value;
        return {chain(r.log, p, 1 / p.value, q, -inverse_q),
                chain(r.deviance, p, r.log, q, -difference.value * inverse_q), r.close};
    }

    friend Dual log_factorial_rest(const Dual& a) {
        const P slope = a.inputs == 0 ? P(0) : (1 - digamma_rest(detached(a.value))) / a.value;
        return chain(log_factorial_rest(a.value), a, slope);
    }

    friend Dual haversine(const Dual& a, const Dual& b) {
        const P slope = by_lane([](double x) { return std::sin(x) / 2; }, P(a.value - b.value));
        return chain(haversine(a.value, b.value), a, slope, b, -slope);
    }
};

/// A function of one pack that has no formula of its own here, from `value(x)` and `slope(x)`.
template <class T, class Value, class Slope>
inline T with_slope(const T& x, const Value& value, const Slope& slope) {
    if constexpr (std::same_as<T, LanePack>) {
        return by_lane(value, x);
    } else {
        return T::chain(by_lane(value, x.value), x, by_lane(slope, x.value));
    }
}

}  // namespace leibler::detail
