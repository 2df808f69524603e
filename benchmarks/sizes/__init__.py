"""Each interface on small and large inputs. Every module here has `GRIDS`."""
