"""The network study of Alibrahim and Ludwig (2021): trainers, searches, baselines and export."""
