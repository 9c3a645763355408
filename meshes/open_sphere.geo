// A sphere of radius 1 in the open: in a cube of air, which holds the surface "huygens", in a shell of absorber.
// `part` is 1 for the whole, 2 for the half with z > 0, and 4 for the quarter with x > 0 and y > 0.
SetFactory("OpenCASCADE");
DefineConstant[part = 1, on_sphere = 0.3, in_air = 0.7, layer = 1.4, shape_order = 3];
halves() = {1.6, 2.3, 2.3 + layer};
e = 1e-3;

Sphere(1) = {0, 0, 0, 1};
For i In {0:2}
  h = halves(i);
  Box(i + 2) = {-h, -h, -h, 2 * h, 2 * h, 2 * h};
EndFor
If (part > 1)
  Box(5) = {-9 * (part == 2), -9 * (part == 2), -9 * (part == 4), 18, 18, 18};
  For i In {1:4}
    BooleanIntersection(10 + i) = {Volume{i}; Delete;}{Volume{5};};
  EndFor
  Recursive Delete {Volume{5};}
EndIf
BooleanFragments{Volume{:}; Delete;}{}

h = 1.3;           sphere() = Volume In BoundingBox{-h, -h, -h, h, h, h};
h = halves(0) + e; lit() = Volume In BoundingBox{-h, -h, -h, h, h, h};
h = halves(1) + e; open() = Volume In BoundingBox{-h, -h, -h, h, h, h};
air() = open();
air() -= sphere();
absorber() = Volume{:};
absorber() -= open();
Physical Volume("sphere") = sphere();
Physical Volume("air") = air();
Physical Volume("absorber") = absorber();

cut_x() = Surface In BoundingBox{-e, -9, -9, e, 9, 9};
cut_y() = Surface In BoundingBox{-9, -e, -9, 9, e, 9};
cut_z() = Surface In BoundingBox{-9, -9, -e, 9, 9, e};
skin() = Abs(CombinedBoundary{Volume{sphere()};});
huygens() = Abs(CombinedBoundary{Volume{lit()};});
skin() -= {cut_x(), cut_y(), cut_z()};
huygens() -= {cut_x(), cut_y(), cut_z()};
Physical Surface("skin") = skin();
Physical Surface("huygens") = huygens();
If (part == 4)
  Physical Surface("cut_y") = cut_y();
EndIf

Mesh.MeshSizeMax = 1.2 * in_air;
MeshSize{PointsOf{Volume{lit()};}} = in_air;
MeshSize{PointsOf{Volume{sphere()};}} = on_sphere;
Mesh.ElementOrder = shape_order;
Mesh.OptimizeThreshold = 0.45;
