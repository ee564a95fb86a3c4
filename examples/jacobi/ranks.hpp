#pragma once

#include "jacobi/problem.hpp"

namespace jacobi {

class backend;

// The processes of one job. Without a launcher there is one, MPI is never started, and the calls
// below do nothing and open no range.
class ranks {
 public:
  ranks(int& argc, char**& argv);
  ~ranks();
  ranks(ranks const&) = delete;
  ranks& operator=(ranks const&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  // Among the ranks on this host.
  [[nodiscard]] int local_rank() const { return local_rank_; }
  [[nodiscard]] int local_size() const { return local_size_; }

  // Refreshes the `depth` rows on either side of those that this rank updates. `staging` has
  // room for twice as many rows.
  void exchange_halos(backend& grid, slab const& mine, int depth, double* staging);
  double largest_residual(double mine);
  bool all(bool mine);
  void barrier();
  // Moves `values` of rank `owner` into `values` of the root. Other ranks may call it or not.
  void send_to_root(int owner, double* values, index_t count);
  // After a failure of this rank alone, for which the others would wait for ever.
  void end_job(int status);

 private:
  [[maybe_unused]] bool started_ = false;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
};

}  // namespace jacobi
