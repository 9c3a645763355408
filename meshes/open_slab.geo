// Three slabs along z: a medium on a metal floor, air, and an absorber.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 0.9, 0.5};
Box(2) = {0, 0, 0.5, 1, 0.9, 1};
Box(3) = {0, 0, 1.5, 1, 0.9, 0.8};
BooleanFragments{Volume{:}; Delete;}{}
Physical Volume("medium") = {1};
Physical Volume("air") = {2};
Physical Volume("absorber") = {3};
Physical Surface("floor") = Surface In BoundingBox{-1, -1, -0.1, 2, 2, 0.1};
Physical Surface("window") = Surface In BoundingBox{-1, -1, 0.4, 2, 2, 0.6};
sides() = Surface{:};
For z In {0:3}
  height = z == 0 ? 0 : z == 1 ? 0.5 : z == 2 ? 1.5 : 2.3;
  sides() -= Surface In BoundingBox{-1, -1, height - 0.1, 2, 2, height + 0.1};
EndFor
Physical Surface("sides") = sides();
Mesh.MeshSizeMin = 2;
