"""Section 4.6: a circle, perturbed by random edges."""
