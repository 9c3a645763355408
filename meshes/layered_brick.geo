// A 2 x 1 x 1 brick in two layers, for the readers' tests. The .msh files beside it come from
//   gmsh -3 layered_brick.geo -format msh22|msh41 [-bin] -o FILE
// with -parametric for the parametric one, and -part 3 -parametric for the partitioned one.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Box(2) = {1, 0, 0, 1, 1, 1};
BooleanFragments{Volume{:}; Delete;}{}

e = 0.01;
Physical Volume("air", 1) = {1};
Physical Volume("fused silica", 2) = {2};
Physical Volume("everything", 3) = {1, 2};
Physical Surface("inlet", 11) = Surface In BoundingBox{-e, -e, -e, e, 1 + e, 1 + e};
Physical Surface("interface", 12) = Surface In BoundingBox{1 - e, -e, -e, 1 + e, 1 + e, 1 + e};
Mesh.MeshSizeMin = 1;
Mesh.MeshSizeMax = 1;
