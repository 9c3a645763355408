// The quarter with x > 0 and y > 0 of a sphere in water, in nm. The TF/SF surface "huygens" encloses it, and a PML
// encloses that.
SetFactory("OpenCASCADE");
DefineConstant[on_sphere = 28, in_water = 65];
halves() = {150, 220, 370};

Sphere(1) = {0, 0, 0, 100, -Pi / 2, Pi / 2, Pi / 2};
For i In {0:2}
  Box(i + 2) = {0, 0, -halves(i), halves(i), halves(i), 2 * halves(i)};
EndFor
BooleanFragments{Volume{:}; Delete;}{}

h = 120;           gold() = Volume In BoundingBox{-h, -h, -h, h, h, h};
h = halves(0) + 1; lit() = Volume In BoundingBox{-h, -h, -h, h, h, h};
h = halves(1) + 1; open() = Volume In BoundingBox{-h, -h, -h, h, h, h};
water() = open();
water() -= gold();
absorber() = Volume{:};
absorber() -= open();
Physical Volume("gold") = gold();
Physical Volume("water") = water();
Physical Volume("absorber") = absorber();

cut_y() = Surface In BoundingBox{-999, -1, -999, 999, 1, 999};
huygens() = Abs(CombinedBoundary{Volume{lit()};});
huygens() -= {cut_y(), Surface In BoundingBox{-1, -999, -999, 1, 999, 999}};
Physical Surface("cut_y") = cut_y();
Physical Surface("huygens") = huygens();

Mesh.MeshSizeMax = 1.2 * in_water;
MeshSize{PointsOf{Volume{lit()};}} = in_water;
MeshSize{PointsOf{Volume{gold()};}} = on_sphere;
Mesh.ElementOrder = 2;
Mesh.OptimizeThreshold = 0.45;
