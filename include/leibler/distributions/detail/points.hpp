#pragma once

#include <leibler/core/parallel.hpp>
#include <leibler/math/elementwise.hpp>
#include <leibler/math/tabulate.hpp>

// The argument of a vector-valued log-density: one point, or a matrix with one point a column.
namespace leibler::detail {

/// A vector type is one point, and any other Eigen type a batch, whatever its size at run time.
template <class X>
concept SinglePoint =
    VectorShaped<X> && !(Extents<X>::rows == 1 && Extents<X>::cols == Eigen::Dynamic);

/// The points as columns in memory.
template <NumberArray X>
class Points {
public:
    using Scalar = scalar_t<X>;

    Points(const char* family, const X& x, Index dimension)
        : family_(family), values_(evaluated(x)), dimension_(dimension) {
        const Dimensions given = dimensions_of(x);
        const bool fits = SinglePoint<X> ? given.size() == dimension : given.rows == dimension;
        Check(family).shape(fits, "x has size ", given, " but the dimension is ", dimension,
                            "; expected one point a column");
    }

    Index dimension() const { return dimension_; }
    Index count() const { return SinglePoint<X> ? 1 : values_.cols(); }

    auto column(Index j) const {
        auto all = view(values_);
        return decltype(all){all.data + j * dimension_ * all.step, dimension_, all.step};
    }

    /// One coordinate of `count` points.
    View<Scalar, false> row(Index i, Index first, Index count) const {
        const auto all = view(values_);
        return {all.data + (first * dimension_ + i) * all.step, count, dimension_ * all.step};
    }

    /// The points as a matrix with `Rows` rows at compile time.
    template <int Rows>
    auto matrix() const {
        using Plain = Eigen::Matrix<Scalar, Rows, SinglePoint<X> ? 1 : Eigen::Dynamic>;
        using Step = Eigen::InnerStride<std::remove_cvref_t<Evaluated>::InnerStrideAtCompileTime>;
        return Eigen::Map<const Plain, 0, Step>(values_.data(), dimension_, count(),
                                                Step(values_.innerStride()));
    }

    /// Call this on a NaN result: it throws if the point itself holds the NaN.
    LEIBLER_NOINLINE void reject_nan(Index j) const {
        for (Index i = 0; i < dimension_; ++i) {
            Check(family_).element(!is_nan(working_t<real_t<X>>(column(j)[i])),
                                   {"x", {dimension_, count()}, j * dimension_ + i}, column(j)[i],
                                   "a number");
        }
    }

    /// Storage for one result a point.
    template <class T>
    auto results() const {
        Eigen::Array<T, SinglePoint<X> ? 1 : Extents<X>::cols, 1> storage;
        storage.resize(count());
        return storage;
    }

    /// The results as the caller gets them: a number for a single point.
    template <class Real, class Results>
    static auto returned(Results results) {
        if constexpr (SinglePoint<X>) {
            return Real(results[0]);
        } else {
            return owned<array_like_t<Real, Results>>(std::move(results));
        }
    }

private:
    using Evaluated = decltype(evaluated(std::declval<const X&>()));
    const char* family_;
    Evaluated values_;
    Index dimension_;
};

/// Calls `visit(first, columns)` on runs of columns that are short enough to stay in cache.
template <class Matrix, class Visit>
void for_each_run_of_columns(Matrix& matrix, const Visit& visit) {
    if constexpr (Matrix::ColsAtCompileTime == 1) {
        visit(0, matrix);
    } else {
        constexpr Index run = 256;
        const SerialProducts serial(matrix.size());
        for (Index first = 0; first < matrix.cols(); first += run) {
            visit(first, matrix.middleCols(first, std::min(run, matrix.cols() - first)));
        }
    }
}

/// Short vectors would leave lanes empty, so many of them are read one point a lane.
template <class T, class X>
bool reads_across(const Points<X>& points) {
    return !SinglePoint<X> && points.dimension() <= 8 * lane_count<T> &&
           points.count() >= 4 * lane_count<T>;
}

/// Sums `term_of(i)(x)` over the coordinates i of each point, with one point a lane.
template <class S, class X, class TermOf>
void sum_across_points(const Points<X>& points, S* sums, const TermOf& term_of) {
    using T = pack_t<S>;
    constexpr Index chunk = 512;
    std::fill_n(sums, points.count(), S(0));
    for (Index first = 0; first < points.count(); first += chunk) {
        const Index count = std::min(chunk, points.count() - first);
        const View<S, true> so_far{sums + first, count, 1};
        for (Index i = 0; i < points.dimension(); ++i) {
            fill<T>(sums + first, count,
                    [term = term_of(i), so_far, row = points.row(i, first, count)](Index at) {
                        return load<T>(so_far, at) + term(load<T>(row, at));
                    });
        }
    }
}

/// Sums `term(pick, x)` over the coordinates x of each point. `pick(parameter)` reads the elements
/// of a vector that go with x.
template <class S, class X, class Term>
auto sum_over_coordinates(const Points<X>& points, const Term& term) {
    using T = pack_t<S>;
    auto sums = points.template results<S>();
    if constexpr (!SinglePoint<X>) {
        if (reads_across<T>(points)) {
            sum_across_points(points, sums.data(), [&](Index i) {
                return [&term, i](const T& x) {
                    return term([i](const auto& parameter) { return T(parameter[i]); }, x);
                };
            });
            return sums;
        }
    }
    for (Index j = 0; j < sums.size(); ++j) {
        sums[j] = sum_elements<T>(points.dimension(), [&term, point = points.column(j)](Index at) {
            return term([at](const auto& parameter) { return load<T>(view(parameter), at); },
                        load<T>(point, at));
        });
    }
    return sums;
}

}  // namespace leibler::detail
