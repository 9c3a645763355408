// A pillbox of radius 0.1 and length 0.1, along z from 0. Its TM010 mode rings at 1.1474 GHz, if that is metres.
// pillbox.msh is made from this by `gmsh -3 pillbox.geo`.
SetFactory("OpenCASCADE");
Cylinder(1) = {0, 0, 0, 0, 0, 0.1, 0.1};
Physical Volume("cavity") = {1};
Physical Surface("side") = {1};
Physical Surface("exit") = {2};
Physical Surface("entrance") = {3};
Mesh.MeshSizeMin = 0.06;
Mesh.MeshSizeMax = 0.06;
Mesh.ElementOrder = 3;
Mesh.Binary = 1;
