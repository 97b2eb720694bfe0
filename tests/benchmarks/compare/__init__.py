"""Reynard side by side with Colyseus, Socket.IO and a C relay, under one load generator."""
