"""A real model on this machine's CPU, served by llama.cpp."""

NAME = "SmolLM2-360M-Instruct"
