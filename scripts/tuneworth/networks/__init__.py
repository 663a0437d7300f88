"""The network study of Alibrahim and Ludwig (2021): which search tunes a Keras network best?"""
