"""Turns scores into actions."""
