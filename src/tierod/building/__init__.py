"""`tierod build`, `tierod pack` and `tierod.System`: what is delivered to others."""
