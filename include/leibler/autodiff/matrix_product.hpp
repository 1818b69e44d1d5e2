#pragma once

#include <leibler/autodiff/var.hpp>

// Makes `X * beta`, in plain Eigen syntax, one product of the data with all lanes of the
// parameters.
namespace leibler::detail {

struct StridedMatrix {
    const double* data;
    Index rows;
    Index cols;
    Index row_step;
    Index col_step;

    StridedMatrix transposed() const { return {data, cols, rows, col_step, row_step}; }
};

/// Lanes at equal steps: the values or the adjoints of consecutive nodes.
struct LaneRun {
    Lanes* first;
    Index step;

    Lanes& operator[](Index i) const { return first[i * step]; }
};

/// The sums of a few rows stay in registers. Eigen's product would first repack all of x, which
/// costs as much as multiplying it by so few columns.
template <int... I>
LEIBLER_INLINE void multiply_tile(std::integer_sequence<int, I...>, const StridedMatrix& x,
                                  Index row, Index from, Index to, LaneRun in, LaneRun out) {
    LanePack sums[] = {
        (from == 0 ? LanePack(0) : out[row + I / pass_packs].pack(I % pass_packs))...};
    for (Index j = from; j < to; ++j) {
        const double* const entries = x.data + row * x.row_step + j * x.col_step;
        ((sums[I] = mul_add(LanePack(entries[I / pass_packs * x.row_step]),
                            in[j].pack(I % pass_packs), sums[I])),
         ...);
    }
    (out[row + I / pass_packs].set(I % pass_packs, sums[I]), ...);
}

/// out = x in, for at least one column.
template <int Tile = std::max(1, 8 / pass_packs)>
LEIBLER_NOINLINE LEIBLER_FLATTEN void multiply(const StridedMatrix x, LaneRun in, LaneRun out) {
    constexpr Index depth = 64;  // this much of `in` stays in the nearest cache
    for (Index from = 0; from < x.cols; from += depth) {
        const Index to = std::min(from + depth, x.cols);
        Index row = 0;
        for (; row + Tile <= x.rows; row += Tile) {
            multiply_tile(std::make_integer_sequence<int, Tile * pass_packs>(), x, row, from, to,
                          in, out);
        }
        for (; row < x.rows; ++row) {
            multiply_tile(std::make_integer_sequence<int, pass_packs>(), x, row, from, to, in, out);
        }
    }
}

/// The data as `double` in memory. For the sweep they are copied, since they may be a temporary.
template <class Data>
StridedMatrix kept_for_the_pass(Tape& tape, const Data& data) {
    if constexpr (InMemory<Data> && std::same_as<scalar_t<Data>, double>) {
        if (!tape.is_recording()) {
            return {data.data(), data.rows(), data.cols(), data.rowStride(), data.colStride()};
        }
    }
    auto* const copy = reinterpret_cast<double*>(tape.allocate(data.size() / pass_width + 1));
    Eigen::Map<Eigen::MatrixXd>(copy, data.rows(), data.cols()) = data.template cast<double>();
    return {copy, data.rows(), data.cols(), 1, data.rows()};
}

/// Calls `put(i, j, value)` for each element of the product of `data` and `parameters`.
template <class Data, class Parameters, class Put>
void record_matrix_product(const Data& data, const Parameters& given, const Put& put) {
    Tape& tape = *Tape::current();
    const StridedMatrix x = kept_for_the_pass(tape, data);
    const auto& parameters = given.eval();
    for (Index j = 0; j < parameters.cols() && x.rows > 0 && x.cols > 0; ++j) {
        const LaneRun in{tape.nodes(x.cols), tape.node_step()};
        for (Index k = 0; k < x.cols; ++k) {
            const Term term = parameters(k, j).term;
            for_each_pack([&](int p) { in[k].set(p, term.pack(p)); });
            if (tape.is_recording()) {
                tape.link(&in[k], term, &all_ones);
            }
        }
        const LaneRun out{tape.nodes(x.rows), tape.node_step()};
        multiply(x, in, out);
        if (tape.is_recording()) {
            tape.add_step([=] { multiply(x.transposed(), {out.first + 1, 2}, {in.first + 1, 2}); });
        }
        for (Index i = 0; i < x.rows; ++i) {
            put(i, j, Var(Term{1, &out[i]}));
        }
    }
}

/// Adding to the constant 0, with which Eigen starts, records nothing.
inline void accumulate(Var& sum, Var term) {
    sum = sum.is_constant() && sum.term.scale == 0 ? term : sum + term;
}

template <class Lhs, class Rhs>
struct TapedProduct : Eigen::internal::generic_product_impl_base<Lhs, Rhs, TapedProduct<Lhs, Rhs>> {
    template <class Result>
    static void scaleAndAddTo(Result& result, const Lhs& lhs, const Rhs& rhs, const Var& factor) {
        const auto put = [&](Index i, Index j, Var value) {
            accumulate(result.coeffRef(i, j), factor * value);
        };
        if constexpr (!Taped<scalar_t<Lhs>>) {
            record_matrix_product(lhs, rhs, put);
        } else if constexpr (!Taped<scalar_t<Rhs>>) {
            record_matrix_product(rhs.transpose(), lhs.transpose(),
                                  [&](Index j, Index i, Var value) { put(i, j, value); });
        } else {
            const auto& a = lhs.eval();
            const auto& b = rhs.eval();
            for (Index j = 0; j < b.cols(); ++j) {
                for (Index k = 0; k < a.cols(); ++k) {
                    for (Index i = 0; i < a.rows(); ++i) {
                        put(i, j, a(i, k) * b(k, j));
                    }
                }
            }
        }
    }
};

template <class Lhs, class Rhs>
concept HasVarFactor =
    std::same_as<typename Lhs::Scalar, Var> || std::same_as<typename Rhs::Scalar, Var>;

}  // namespace leibler::detail

// Eigen evaluates a product through these, so it stays lazy and is safe under `auto`.
namespace Eigen::internal {

template <class Lhs, class Rhs>
requires leibler::detail::HasVarFactor<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemvProduct>
    : leibler::detail::TapedProduct<Lhs, Rhs> {
};

template <class Lhs, class Rhs>
requires leibler::detail::HasVarFactor<Lhs, Rhs>
struct generic_product_impl<Lhs, Rhs, DenseShape, DenseShape, GemmProduct>
    : leibler::detail::TapedProduct<Lhs, Rhs> {
};

}  // namespace Eigen::internal
