// A cube of air, 40 wide, in a shell of absorber that is from 8 to 30 thick. No element follows its edges.
SetFactory("OpenCASCADE");
DefineConstant[size = 8];
Box(1) = {-20, -20, -20, 40, 40, 40};
Box(2) = {-28, -35, -30, 78, 67, 74};
BooleanFragments{Volume{:}; Delete;}{}
Physical Volume("air") = {1};
Physical Volume("absorber") = {2};
Mesh.MeshSizeMin = size;
Mesh.MeshSizeMax = size;
Mesh.OptimizeThreshold = 0.45;
