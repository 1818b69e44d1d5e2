#pragma once

#include <leibler/autodiff/tape.hpp>
#include <leibler/math/tabulate.hpp>

// Puts a whole formula on the tape as one operation. It runs on plain packs if only values are
// wanted, and otherwise on dual numbers, whose slopes are recorded.
namespace leibler::detail {

/// A scalar that lives on the tape.
template <class S>
concept Taped = requires(const S& x) {
    { x.term } -> std::same_as<const Term&>;
};

/// An operand is a number, which stands for every element, or a `View`.
template <class X>
inline constexpr bool is_view = false;
template <class S, bool Contiguous>
inline constexpr bool is_view<View<S, Contiguous>> = true;

template <class X>
LEIBLER_INLINE const auto& element_of(const X& operand, [[maybe_unused]] Index at) {
    if constexpr (is_view<X>) {
        return operand[at];
    } else {
        return operand;
    }
}

template <class X>
inline constexpr bool varies =
    Taped<std::remove_cvref_t<decltype(element_of(std::declval<const X&>(), 0))>>;

/// Reads one pack of the lanes of each element. The operand is input `Slot` of a dual number.
template <class T, int Slot, class X>
struct LaneReader {
    using Type = T;
    X operand;
    int pack;

    T operator()(Index at) const {
        if constexpr (!varies<X>) {
            return T(double(element_of(operand, at)));
        } else if constexpr (std::same_as<T, LanePack>) {
            return element_of(operand, at).term.pack(pack);
        } else {
            return T::template input<Slot>(element_of(operand, at).term.pack(pack));
        }
    }
};

/// One node for each element, or with `Summed` one node for their sum.
template <bool Summed, class Indices, class... Operands>
class Lifted;

template <bool Summed, std::size_t... I, class... Operands>
class Lifted<Summed, std::index_sequence<I...>, Operands...> {
public:
    template <class Make>
    static Lanes* record(Index size, const Make& make, const Operands&... operands) {
        Tape& tape = *Tape::current();
        Lanes* const results = tape.nodes(Summed ? 1 : size);
        if (!tape.is_recording()) {
            run<LanePack>(tape.used_packs(), size, results, {}, make, operands...);
            return results;
        }
        const Slopes slopes{tape.allocate(slope_count<Operands>(size))...};
        run<Dual<input_count>>(tape.used_packs(), size, results, slopes, make, operands...);
        const auto link = [&]<class X>(const X& operand, const Lanes* slope) {
            if constexpr (varies<X>) {
                for (Index at = 0; at < slope_count<X>(size); ++at) {
                    tape.link(results + (Summed ? 0 : 2 * at), element_of(operand, at).term,
                              slope + at);
                }
            }
        };
        (link(operands, slopes[I]), ...);
        return results;
    }

private:
    using Slopes = std::array<Lanes*, sizeof...(I)>;
    static constexpr int input_count = (int(varies<Operands>) + ...);
    static constexpr bool has_elements = (is_view<Operands> || ...);

    static constexpr int slot(std::size_t operand) {
        return (int(I < operand && varies<Operands>) + ...);
    }

    /// Whether the slopes of the operand are added up over the elements.
    template <class X>
    static constexpr bool is_pooled = Summed && !is_view<X>;

    template <class X>
    static Index slope_count(Index size) {
        return !varies<X> ? 0 : is_pooled<X> ? 1 : size;
    }

    /// Each pack of lanes goes through a block of elements that stays in cache, so that what
    /// follows from a scalar operand stays in registers.
    template <class T, class Make>
    LEIBLER_FLATTEN static void run(int packs, Index size, Lanes* results, const Slopes slopes,
                                    const Make& make, const Operands... operands) {
        constexpr bool differentiates = !std::same_as<T, LanePack>;
        constexpr Index block = 64;
        size = has_elements ? size : 1;
        for (Index first = 0; first == 0 || first < size; first += block) {
            for (int p = 0; p < packs; ++p) {
                const auto formula = make(LaneReader<T, slot(I), Operands>{operands, p}...);
                T sum = 0;
                for (Index at = first, end = std::min(first + block, size); at < end; ++at) {
                    const T result = formula(at);
                    if constexpr (!differentiates) {
                        Summed ? void(sum = has_elements ? sum + result : result)
                               : results[at].set(p, result);
                    } else {
                        Summed ? void(sum.value = sum.value + result.value)
                               : results[2 * at].set(p, result.value);
                        (keep_slope<Operands, slot(I)>(result, sum, slopes[I], at, p), ...);
                    }
                }
                const auto add = [&](Lanes* total, LanePack part) {
                    total->set(p, first == 0 ? part : total->pack(p) + part);
                };
                if constexpr (Summed && !differentiates) {
                    add(results, sum);
                } else if constexpr (Summed) {
                    add(results, sum.value);
                    (pool_slope<Operands, slot(I)>(sum, slopes[I], add), ...);
                }
            }
        }
    }

    template <class X, int Slot, class T, class Add>
    static void pool_slope(const T& sum, Lanes* slope, const Add& add) {
        if constexpr (varies<X> && is_pooled<X>) {
            add(slope, sum.slopes[Slot]);
        }
    }

    template <class X, int Slot, class T>
    static void keep_slope(const T& result, T& sum, Lanes* slopes, Index at, int p) {
        if constexpr (varies<X> && is_pooled<X>) {
            sum.slopes[Slot] = sum.slopes[Slot] + result.slopes[Slot];
        } else if constexpr (varies<X>) {
            slopes[at].set(p, result.slopes[Slot]);
        }
    }
};

/// `make(readers...)` gives the formula of one element, as a function of its index.
template <bool Summed, class Make, class... Operands>
LEIBLER_NOINLINE Lanes* lift_elements(Index size, const Make& make, const Operands&... operands) {
    return Lifted<Summed, std::index_sequence_for<Operands...>, Operands...>::record(size, make,
                                                                                     operands...);
}

/// The result for each element as a `Result`: an array shaped like `Like`, or one number.
template <class Result, class Like, class Make, class... Operands>
auto lifted_array(Dimensions dimensions, const Make& make, const Operands&... operands) {
    Lanes* const nodes = lift_elements<std::is_void_v<Like>>(dimensions.size(), make, operands...);
    return tabulate<Result, Like, Result>(dimensions,
                                          [=, step = Tape::current()->node_step()](Index at) {
                                              return Result(Term{1, nodes + at * step});
                                          });
}

struct TermOperand {
    Term term;
};

/// `formula` of some numbers. It must not capture anything, so that one copy serves every caller.
template <class Formula, std::same_as<Term>... Terms>
LEIBLER_NOINLINE Term lift(Formula formula, Terms... operands) {
    if ((!operands.node && ...)) {
        return {lane(formula(LanePack(operands.scale)...), 0), nullptr};
    }
    const auto make = [formula](const auto&... read) {
        return [=](Index) { return formula(read(0)...); };
    };
    return {1, lift_elements<true>(1, make, TermOperand{operands}...)};
}

}  // namespace leibler::detail
