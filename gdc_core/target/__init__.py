"""The GDC target: p(x) ∝ a(x) b(x) exp(lambda·phi(x)), the distribution nearest to `a` that meets the rules."""
