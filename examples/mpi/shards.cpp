// Each rank holds its own measurements, and all get the posterior from all of them.
// Run it with `examples/run shards`, or build it with mpicxx and start it with mpirun.
#include <iostream>
#include <leibler/leibler.hpp>
#include <leibler/mpi.hpp>

namespace lb = leibler;

int main() {
    MPI_Init(nullptr, nullptr);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    lb::Rng rng{rank};
    const Eigen::ArrayXd y = lb::Normal{3.0, 2.0}.sample(rng, 200 * (rank + 1));
    const lb::Model model{
        lb::parameters(lb::real("mu"), lb::positive("sigma")),
        lb::OverRows{y.size(), [](const auto& /*mu*/, const auto& sigma) { return -log(sigma); },
                     [&](const lb::Rows& rows, const auto& mu, const auto& sigma) {
                         return lb::log_likelihood(lb::Normal{mu, sigma}, rows.of(y));
                     }}};

    const auto posterior = lb::mpi::fit(MPI_COMM_WORLD, lb::mpi::Split::rows, model, rng);
    if (rank == 0) {
        std::cout << posterior.summary();
    }
    MPI_Finalize();
}
