sobol_table = embed.process('joe_kuo.bin')
