"""Many lines with an exact mix: what is asked for, filling the gaps, and the audit."""
