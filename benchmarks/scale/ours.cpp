// leibler's side of compare_scale.py. Usage:
//   scale rows COUNT DRAWS THREADS [FILE]  fits a logistic regression, and may write its data and
//   truth scale parameters COUNT                 fits a hierarchical model scale threads times each
//   threaded function on one thread and on two
#include <chrono>
#include <cstdio>
#include <fstream>
#include <sys/resource.h>
#include "../../tests/support/regression.hpp"

namespace {

namespace lb = leibler;
using Eigen::Index;

double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double peak_megabytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return double(usage.ru_maxrss) * 1024 / 1e6;
}

void fit_rows(Index count, Index draws, int threads, const std::string& file) {
    const Regression data(count, 25);
    const auto truth = data.laplace();
    lb::Rng rng(2);
    double error = 0;
    std::int64_t batches = 0;
    std::int64_t numbers = 0;
    const auto model = data.model();
    // A team of one sees the messages that MPI would send.
    const lb::detail::Adapted<const decltype(model)> counted{
        model, [&](lb::detail::Target& target) {
            target.team = {0, 1, true, [&](auto /*points*/, std::vector<double>& message) {
                               ++batches;
                               numbers += std::ssize(message);
                           }};
        }};
    const double seconds = seconds_of([&] {
        error = error_from(lb::fit(counted, rng, {.draws = draws, .threads = threads}), truth);
    });
    std::printf(
        "leibler, %td rows, %td draws, %d threads: %.2f s, error %.3f, %.0f MB beyond the data, "
        "%ld sums of %ld bytes in all\n",
        count, draws, threads, seconds, error, peak_megabytes() - double(count) * 204 / 1e6,
        batches, 8 * numbers);
    if (!file.empty()) {
        std::ofstream out(file, std::ios::binary);
        const auto write = [&](const auto& values) {
            out.write(reinterpret_cast<const char*>(values.data()), 8 * values.size());
        };
        write(truth.first);
        write(truth.second);
        write(Eigen::VectorXd(Eigen::VectorXi::Map(data.y.data(), count).cast<double>()));
        write(data.x);
    }
}

/// Group means around a common one, each measured five times. The known noise makes the truth
/// simple.
void fit_groups(Index groups) {
    lb::Rng rng(3);
    const Eigen::ArrayXd effects = lb::Normal{5.0, 2.0}.sample(rng, groups);
    const Eigen::ArrayXXd y = lb::Normal{effects, 1.0}.sample(rng, 5);
    const lb::Model model{
        lb::parameters(lb::real("effect", groups), lb::real("mu"), lb::positive("tau")),
        [&](const auto& effect, const auto& mu, const auto& tau) {
            auto sum = lb::log_likelihood(lb::Normal{mu, tau}, effect);
            for (const auto& column : y.colwise()) {
                sum += lb::log_likelihood(lb::Normal{effect, 1.0}, column);
            }
            return sum;
        }};
    const Eigen::ArrayXd means = y.rowwise().mean();
    const double spread = (means - means.mean()).square().mean();
    const double tau = std::sqrt(spread - 0.2);
    Eigen::ArrayXd mean(groups + 2);
    Eigen::ArrayXd sd(groups + 2);
    mean << means + (means.mean() - means) * 0.2 / spread, means.mean(), tau;
    sd << Eigen::ArrayXd::Constant(groups, tau * std::sqrt(0.2 / spread)),
        std::sqrt(spread / double(groups)), spread / tau / std::sqrt(2 * double(groups));
    std::optional<lb::Posterior<lb::FittedNormal<>>> posterior;
    const double seconds = seconds_of([&] { posterior.emplace(lb::fit(model, rng)); });
    const lb::Progress last = posterior->trace().back();
    std::printf(
        "%td groups: %.1f s, %d steps, %.1f ns a parameter and draw, %.0f MB, error %.3f, "
        "converged %d, reliable %d\n",
        groups, seconds, last.iteration,
        1e9 * seconds / double(groups * (last.evaluations + posterior->elbo().draws)),
        peak_megabytes(), error_from(*posterior, {mean, sd}), posterior->converged(),
        posterior->reliable());
}

void time_threads() {
    const auto compare = [](const char* name, const std::function<void(int)>& work) {
        std::array<double, 2> best{1e9, 1e9};
        for (std::size_t round = 0; round < 10; ++round) {
            best[round % 2] =
                std::min(best[round % 2], seconds_of([&] { work(int(round % 2) + 1); }));
        }
        std::printf("| %s | %.3g | %.3g | %.2f |\n", name, 1e3 * best[0], 1e3 * best[1],
                    best[0] / best[1]);
    };
    lb::Rng rng(4);
    const Regression data(50'000, 25);
    const Eigen::MatrixXd p = lb::Gamma{1.0, 1.0}.sample(rng, 256 * 2000).reshaped(256, 2000);
    const Eigen::MatrixXd q = p.reverse();
    const lb::Independent normal{lb::Normal{Eigen::VectorXd::Zero(10), 1.0}};
    const auto log_joint = [](const Eigen::VectorXd& z) { return -z.squaredNorm(); };
    compare("`elbo`, 10⁶ draws", [&](int threads) {
        lb::elbo(normal, log_joint, rng, {.draws = 1'000'000, .threads = threads});
    });
    compare("`fit`, 50,000 x 25", [&](int threads) {
        lb::Rng same(5);
        lb::fit(data.model(), same, {.threads = threads});
    });
    compare("`sample`, 10⁷ Beta draws", [&](int threads) {
        lb::sample(lb::Beta{2.0, 3.0}, rng, 10'000'000, {.threads = threads});
    });
    compare("KL of 2,000 columns of 256", [&](int threads) {
        lb::kl_divergence(p.colwise(), q.colwise(), {.threads = threads});
    });
    compare("Pairwise KL of the same",
            [&](int threads) { lb::pairwise_kl_divergence(p, q, {.threads = threads}); });
    compare("1,000 calls of `elbo`, 32 draws", [&](int threads) {
        for (int call = 0; call < 1000; ++call) {
            lb::elbo(normal, log_joint, rng, {.draws = 32, .threads = threads});
        }
    });
}

}  // namespace

int main(int count, char** given) {
    const std::vector<std::string> arguments(given + 1, given + count);
    const auto number = [&](std::size_t i) { return std::stoi(arguments.at(i)); };
    try {
        if (arguments.at(0) == "rows") {
            fit_rows(number(1), number(2), number(3), count > 5 ? arguments[4] : "");
        } else if (arguments[0] == "parameters") {
            fit_groups(number(1));
        } else {
            time_threads();
        }
    } catch (const std::length_error& refusal) {
        std::puts(refusal.what());
    }
}
