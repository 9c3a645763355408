// The quarter of a unit ball with x > 0 and y > 0.
SetFactory("OpenCASCADE");
Sphere(1) = {0, 0, 0, 1, -Pi / 2, Pi / 2, Pi / 2};
Physical Volume("cavity") = {1};
Physical Surface("cuts") = {Surface In BoundingBox{-0.01, -2, -2, 0.01, 2, 2}, Surface In BoundingBox{-2, -0.01, -2, 2, 0.01, 2}};
Mesh.MeshSizeMin = 0.6;
Mesh.MeshSizeMax = 0.6;
Mesh.ElementOrder = 2;
