#pragma once

#include <leibler/divergence/detail/peaked_weights.hpp>
#include <leibler/divergence/discrete_kl.hpp>

// KL divergence between all pairs of two sets of vectors. For any reference r it is
// Σ p log(p/r) - Σ p log(q/r), whose second part is one matrix product. With the mean of the ps as
// r both parts are small, so few entries cancel, and those are computed directly.
namespace leibler {
namespace detail {

/// Normalises vector j. A probability that underflows becomes NaN, which sends its pairs the direct
/// way.
template <bool IsLogits, class Source>
void write_probabilities(const Check& check, const NamedVector<Source>& vector, double pseudocount,
                         double* target) {
    using T = pack_t<double>;
    const PeakedWeights<double, IsLogits, Source> weights(check, vector, pseudocount);
    fill<T>(target, vector.values.size, [weights, inverse = 1 / weights.total()](Index at) {
        const T p = weights.weight(at) * inverse;
        return select(p > 1e-290 || weights.is_empty(at), p, limits<T>::quiet_NaN());
    });
}

/// Replaces probabilities by log(p/r), or by 0 where either is 0. Returns Σ p log(p/r) and Σ p
/// |log(p/r)|.
LEIBLER_NOINLINE inline std::array<double, 2> to_log_ratios(Eigen::VectorXd& probabilities,
                                                            const Eigen::VectorXd& reference) {
    using T = pack_t<double>;
    return sum_elements<T, 2>(reference.size(), [&, ps = view(probabilities),
                                                 rs = view(reference)](Index at) {
        const T p = load<T>(ps, at);
        const T r = load<T>(rs, at);
        const mask_t<T> unused = p == 0 || r == 0;
        const T log_ratio =
            ordinary_ratio(select(unused, T(1), p), select(unused, T(1), r), ExactOperands{}).log;
        store<T>(probabilities.data() + at, ps.size - at, log_ratio);
        return std::array<T, 2>{p * log_ratio, p * abs(log_ratio)};
    });
}

/// A set of classes for each of many vectors.
class ClassSets {
public:
    ClassSets(Index classes, Index count)
        : words_((classes + 63) / 64), bits_(std::size_t(words_ * count)) {}

    /// Sets those of vector j to the classes with mass, or to those without.
    void assign(Index j, const Eigen::VectorXd& probabilities, bool with_mass) {
        for (Index k = 0; k < probabilities.size(); ++k) {
            bits_[std::size_t(j * words_ + k / 64)] |=
                std::uint64_t((probabilities[k] != 0) == with_mass) << (k % 64);
        }
    }

    bool meets(Index i, const ClassSets& other, Index j) const {
        std::uint64_t shared = 0;
        for (Index word = 0; word < words_; ++word) {
            shared |=
                bits_[std::size_t(i * words_ + word)] & other.bits_[std::size_t(j * words_ + word)];
        }
        return shared != 0;
    }

private:
    Index words_;
    std::vector<std::uint64_t> bits_;
};

template <class S, bool PLogits, bool QLogits, class Ps, class Qs>
Eigen::MatrixX<S> pairwise_kl(const Check& check, Forms<PLogits, QLogits> forms, const Ps& ps,
                              const Qs& qs, S pseudocount) {
    // The most by which cancellation may magnify a rounding error.
    constexpr double most_lost = std::same_as<S, float> ? 64 : 2048;
    const Index classes = ps.length();
    Eigen::VectorXd column(classes);
    Eigen::VectorXd reference = Eigen::VectorXd::Zero(classes);
    for (Index i = 0; i < ps.count(); ++i) {
        write_probabilities<PLogits>(check, ps[i], pseudocount, column.data());
        reference +=
            column.hasNaN() ? Eigen::VectorXd::Constant(classes, 1 / double(classes)) : column;
    }
    reference /= double(std::max<Index>(1, ps.count()));

    Eigen::MatrixX<S> probabilities(classes, ps.count());
    Eigen::ArrayX<S> own(ps.count());
    Eigen::ArrayX<S> least(ps.count());
    ClassSets with_mass(classes, ps.count());
    for (Index i = 0; i < ps.count(); ++i) {
        write_probabilities<PLogits>(check, ps[i], pseudocount, column.data());
        with_mass.assign(i, column, true);
        // Subnormal factors would slow the product, and add nothing to an entry that is kept.
        probabilities.col(i) = (column.array() < 1e-25).select(0, column).template cast<S>();
        const auto [sum, magnitude] = to_log_ratios(column, reference);
        own[i] = S(sum);
        // Σ p |log(q/r)| is at most the magnitude + KL + √(2 KL), by Pinsker's inequality.
        least[i] = S(max(4 * magnitude / most_lost,
                         std::same_as<S, float> ? 8 / square(most_lost) : 1 / most_lost));
    }

    Eigen::MatrixX<S> logs(classes, qs.count());
    ClassSets without_mass(classes, qs.count());
    std::vector<bool> has_zeros;
    for (Index j = 0; j < qs.count(); ++j) {
        write_probabilities<QLogits>(check, qs[j], pseudocount, column.data());
        has_zeros.push_back((column.array() == 0).any());
        if (has_zeros.back()) {
            without_mass.assign(j, column, false);
        }
        to_log_ratios(column, reference);
        logs.col(j) = column.template cast<S>();
    }

    Eigen::MatrixX<S> result = probabilities.transpose() * logs;
    using T = pack_t<S>;
    for (Index j = 0; j < qs.count(); ++j) {
        S* const entries = result.data() + j * ps.count();
        const View<S, true> sums{entries, ps.count(), 1};
        fill<T>(entries, sums.size, [sums, first = view(own)](Index at) {
            return load<T>(first, at) - load<T>(sums, at);
        });
        for (Index i = 0, end = has_zeros[std::size_t(j)] ? sums.size : 0; i < end; ++i) {
            entries[i] = with_mass.meets(i, without_mass, j) ? infinity<S> : entries[i];
        }
        for (Index i = 0; i < sums.size; ++i) {
            i += first_failure<T>(sums.size - i, [&](Index at) {
                return load<T>(sums, i + at) >= load<T>(view(least), i + at);
            });
            if (i < sums.size) {
                entries[i] = vector_kl<S>(check, forms, ps[i], qs[j], pseudocount);
            }
        }
    }
    return result;
}

template <class X>
auto as_batch(const X& x) {
    if constexpr (VectorBatch<X>) {
        return x;
    } else {
        return x.colwise();
    }
}

}  // namespace detail

/// The matrix whose entry (i, j) is KL(p.col(i) ‖ q.col(j)). Either argument may be `logits(A)`,
/// and `A.rowwise()` takes rows instead. Equal vectors give exactly 0, and a zero in q alone gives
/// `inf`.
template <class P, class Q>
auto pairwise_kl_divergence(const P& p, const Q& q, const KlOptions& options = {}) {
    using namespace detail;
    static_assert(
        (VectorBatch<P> || EigenDense<untagged_t<P>>)&&(VectorBatch<Q> ||
                                                        EigenDense<untagged_t<Q>>),
        "pairwise_kl_divergence takes two Eigen matrices, with one distribution a column");
    const auto p_batch = as_batch(p);
    const auto q_batch = as_batch(q);
    const Vectors a("p", untagged(p_batch));
    const Vectors b("q", untagged(q_batch));
    using S = vector_real_t<typename decltype(a)::Scalar, typename decltype(b)::Scalar>;
    const Check check("pairwise_kl_divergence");
    check.shape(a.length() == b.length(), "p has vectors of size ", a.length(), " but q of size ",
                b.length(), "; expected equal sizes");
    check.shape(a.length() > 0, "the vectors are empty; expected at least one element");
    return pairwise_kl(check, forms_t<P, Q>{}, a, b, checked_pseudocount<S, P, Q>(check, options));
}

}  // namespace leibler
