TORCH: str  # major.minor; the build writes the module
