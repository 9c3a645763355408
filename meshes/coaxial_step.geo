// A coaxial line along z whose inner conductor steps from a radius of 1 to one of 1.6, within an outer one of 2.3.
// With `second = 1` there is no step, and only the regions change.
SetFactory("OpenCASCADE");
DefineConstant[second = 1.6, size = 0.9];
e = 1e-3;
Cylinder(1) = {0, 0, -6, 0, 0, 6, 2.3};
Cylinder(2) = {0, 0, -6, 0, 0, 6, 1};
Cylinder(3) = {0, 0, 0, 0, 0, 6, 2.3};
Cylinder(4) = {0, 0, 0, 0, 0, 6, second};
BooleanDifference(5) = {Volume{1}; Delete;}{Volume{2}; Delete;};
BooleanDifference(6) = {Volume{3}; Delete;}{Volume{4}; Delete;};
BooleanFragments{Volume{:}; Delete;}{}
Physical Volume("first") = {5};
Physical Volume("second") = {6};
Physical Surface("in") = Surface In BoundingBox{-9, -9, -6 - e, 9, 9, -6 + e};
Physical Surface("out") = Surface In BoundingBox{-9, -9, 6 - e, 9, 9, 6 + e};
Mesh.MeshSizeMin = size;
Mesh.MeshSizeMax = size;
Mesh.ElementOrder = 3;
Mesh.OptimizeThreshold = 0.45;
