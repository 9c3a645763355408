// A microstrip with a lumped port at each end, in mm, under air that ends in a PML. The ground is the outer wall.
SetFactory("OpenCASCADE");
height = 0.8; width = 2.4; length = 60; at_edges = 0.2; in_air = 2.15; e = 1e-3;

Box(1) = {-10, -5, 0, 20, length + 10, height};
Box(2) = {-14, -9, 0, 28, length + 18, 12};
Box(3) = {-22, -17, 0, 44, length + 34, 20};
Rectangle(101) = {-width / 2, 0, height, width, length};
For end In {0:1}
  Rectangle(102 + end) = {-width / 2, end * length, 0, width, height};
  Rotate{{1, 0, 0}, {0, end * length, 0}, Pi / 2}{Surface{102 + end};}
EndFor
BooleanFragments{Volume{:}; Surface{101:103}; Delete;}{}

board() = Volume In BoundingBox{-10 - e, -5 - e, -e, 10 + e, length + 5 + e, height + e};
air() = Volume In BoundingBox{-14 - e, -9 - e, -e, 14 + e, length + 9 + e, 12 + e};
absorber() = Volume{:};
absorber() -= air();
air() -= board();
Physical Volume("board") = board();
Physical Volume("air") = air();
Physical Volume("absorber") = absorber();
strip() = Surface In BoundingBox{-width, -e, height - e, width, length + e, height + e};
Physical Surface("strip") = strip();
Physical Surface("near") = Surface In BoundingBox{-width, -e, -e, width, e, height + e};
Physical Surface("far") = Surface In BoundingBox{-width, length - e, -e, width, length + e, height + e};

Field[1] = Distance;
Field[1].CurvesList = {Abs(CombinedBoundary{Surface{strip()};})};
Field[1].NumPointsPerCurve = 800;
Field[2] = MathEval;
Field[2].F = Sprintf("Min(%g, %g + 0.35 * F1)", in_air, at_edges);
Background Field = 2;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.OptimizeThreshold = 0.45;
