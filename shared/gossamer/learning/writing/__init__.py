"""Writing a site file from what was learned: the same steps serve `gossamer learn` and the workbench."""
