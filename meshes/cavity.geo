// A pillbox cavity, in mm.
SetFactory("OpenCASCADE");
Cylinder(1) = {0, 0, 0, 0, 0, 100, 88};
Physical Volume("vacuum") = {1};
e = 1e-3;
Physical Surface("entry") = Surface In BoundingBox{-99, -99, -e, 99, 99, e};
Physical Surface("exit") = Surface In BoundingBox{-99, -99, 100 - e, 99, 99, 100 + e};
barrel() = Surface{:};
barrel() -= {Physical Surface{1}, Physical Surface{2}};
Physical Surface("barrel") = barrel();

Mesh.MeshSizeMax = 32;
Mesh.ElementOrder = 2;  // curved elements, without which the frequency is 1% off
Mesh.OptimizeThreshold = 0.45;
