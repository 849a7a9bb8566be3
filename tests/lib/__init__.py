"""Writers of small inputs whose right answers are known, and the harness that runs the tools."""
