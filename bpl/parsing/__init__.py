"""Bottom-up proposals: image -> skeleton graph -> walks -> sketches -> programs."""
