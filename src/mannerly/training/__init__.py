"""Corpora, trainers and export. The only package that imports PyTorch."""
