#pragma once

#include "src/mpi/comm/comm.hpp"

namespace plumb::mpi::api {

void Topo_test(Comm& comm, int& status);
void Dims_create(int nnodes, int ndims, int* dims);

void Cart_create(Comm& comm, int ndims, const int* dims, const int* periods, int reorder,
                 CommHandle& comm_cart);
void Cart_sub(Comm& comm, const int* remain_dims, CommHandle& newcomm);
void Cart_map(Comm& comm, int ndims, const int* dims, const int* periods, int& newrank);
void Cartdim_get(Comm& comm, int& ndims);
void Cart_get(Comm& comm, int maxdims, int* dims, int* periods, int* coords);
void Cart_rank(Comm& comm, const int* coords, int& rank);
void Cart_coords(Comm& comm, int rank, int maxdims, int* coords);
void Cart_shift(Comm& comm, int direction, int disp, int& rank_source, int& rank_dest);

void Graph_create(const Front& front, Comm& comm, int nnodes, const int* index, const int* edges,
                  int reorder, CommHandle& comm_graph);
void Graph_map(const Front& front, Comm& comm, int nnodes, const int* index, const int* edges,
               int& newrank);
void Graphdims_get(Comm& comm, int& nnodes, int& nedges);
void Graph_get(const Front& front, Comm& comm, int maxindex, int maxedges, int* index, int* edges);
void Graph_neighbors_count(Comm& comm, int rank, int& nneighbors);
void Graph_neighbors(const Front& front, Comm& comm, int rank, int maxneighbors, int* neighbors);

void Dist_graph_create_adjacent(const Front& front, Comm& comm, int indegree, const int* sources,
                                const int* sourceweights, int outdegree, const int* destinations,
                                const int* destweights, Info* info, int reorder,
                                CommHandle& comm_dist_graph);
void Dist_graph_create(const Front& front, Comm& comm, int n, const int* sources,
                       const int* degrees, const int* destinations, const int* weights, Info* info,
                       int reorder, CommHandle& comm_dist_graph);
void Dist_graph_neighbors_count(Comm& comm, int& indegree, int& outdegree, int& weighted);
void Dist_graph_neighbors(const Front& front, Comm& comm, int maxindegree, int* sources,
                          int* sourceweights, int maxoutdegree, int* destinations,
                          int* destweights);

}  // namespace plumb::mpi::api
