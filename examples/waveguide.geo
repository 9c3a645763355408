// WR-62 guide along z, in mm, with a quartz window across it.
SetFactory("OpenCASCADE");
width = 15.8; height = 7.9; window = 5; lead = 10;

Box(1) = {0, 0, -lead, width, height, 2 * lead + window};
Box(2) = {0, 0, 0, width, height, window};
BooleanFragments{Volume{:}; Delete;}{}  // so that the parts share their faces

air() = Volume{:};
air() -= 2;
Physical Volume("air") = air();
Physical Volume("window") = 2;
Physical Surface("in") = Surface In BoundingBox{-99, -99, -99, 99, 99, -lead + 0.1};
Physical Surface("out") = Surface In BoundingBox{-99, -99, window + lead - 0.1, 99, 99, 99};

MeshSize{PointsOf{Volume{:};}} = 3;
Mesh.OptimizeThreshold = 0.45;  // removes slivers, which shorten the time step
