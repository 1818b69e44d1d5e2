// Groups documents by topic: k-means on their word counts, with KL divergence as the distance.
#include <iostream>
#include <leibler/leibler.hpp>

namespace lb = leibler;

int main() {
    constexpr int words = 40;
    constexpr int topics = 3;
    lb::Rng rng{1};
    const Eigen::MatrixXd truth =
        lb::Gamma{0.5, 1.0}.sample(rng, words * topics).reshaped(words, topics);
    Eigen::MatrixXd documents(words, 30);
    for (int j = 0; j < documents.cols(); ++j) {
        documents.col(j) = lb::Poisson{2 * truth.col(j % topics)}.sample(rng).cast<double>();
    }

    // A centre must allow every word, or its divergence from a document would be infinite.
    Eigen::MatrixXd centres = documents.leftCols(topics).array() + 1;
    for (int round = 0; round < 3; ++round) {
        const Eigen::MatrixXd divergences = lb::pairwise_kl_divergence(documents, centres);
        centres.setOnes();
        double sum = 0;
        for (int j = 0; j < documents.cols(); ++j) {
            Eigen::Index nearest = 0;
            sum += divergences.row(j).minCoeff(&nearest);
            centres.col(nearest) += documents.col(j);
            std::cout << nearest;
        }
        std::cout << "  total KL " << sum << '\n';
    }
}
