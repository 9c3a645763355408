// A metal strip on a grounded slab. Both run along x through the absorber, which also covers the sides and the top.
SetFactory("OpenCASCADE");
DefineConstant[size = 8];
e = 1e-3;
Box(1) = {-20, -15, 0, 40, 30, 20};
Box(2) = {-36, -31, 0, 72, 62, 36};
Box(3) = {-36, -31, 0, 72, 62, 4};
Rectangle(100) = {-36, -3, 4, 72, 6};
BooleanFragments{Volume{:}; Delete;}{Surface{100}; Delete;}

slab() = Volume In BoundingBox{-20 - e, -15 - e, -e, 20 + e, 15 + e, 4 + e};
air() = Volume In BoundingBox{-20 - e, -15 - e, 4 - e, 20 + e, 15 + e, 20 + e};
outer_slab() = Volume In BoundingBox{-99, -99, -e, 99, 99, 4 + e};
outer_air() = Volume{:};
outer_air() -= {outer_slab(), air()};
outer_slab() -= slab();
Physical Volume("slab") = slab();
Physical Volume("air") = air();
Physical Volume("absorbing_slab") = outer_slab();
Physical Volume("absorber") = outer_air();
Physical Surface("strip") = Surface In BoundingBox{-99, -3 - e, 4 - e, 99, 3 + e, 4 + e};
Mesh.MeshSizeMin = size;
Mesh.MeshSizeMax = size;
Mesh.OptimizeThreshold = 0.45;
