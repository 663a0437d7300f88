# For each method, the digests of our code that are known to give the results of a version.
# `make versions` adds today's digests, once the golden records in tests/released/ reproduce.
adapter bayesian_ridge: {01ff3da70810d495: '1', 40820e3da8a7634b: '1', 689b0dc9fc9e661f: '1',
  7df75f1a68293649: '1', bba7682203954d74: '1', d6f49b9646cb6d6e: '1'}
adapter decision_tree_regressor: {042befeed13fd628: '1', 3bd1f54325073e3e: '1', b30a784ed8d34df1: '1',
  d4802719e01f7576: '1', db441c7591c92763: '1', e3f067dbf695e506: '1'}
adapter linear_regression: {238bcab9fec33bec: '1', 5f06ec82aa77a90d: '1', 975db8e9d4f25396: '1',
  a113816f799dd47a: '1', aab51a5b50e01a22: '1', f75504e0330b7665: '1'}
adapter logistic_regression: {119f3bce430de5f1: '1', 3f7c6dcb01f361c1: '1', 57ca37bc3ecb4f7a: '1',
  5bac750fccd222b6: '1', b5d126a066247ceb: '1', d6d6680b313abb62: '1'}
adapter passive_aggressive: {2fe0a191f68641d7: '1', 6f3528e4c1a99e58: '1', 879c6a7ba6fcbee2: '1',
  8bab7a263074bf7c: '1', 9297bf1570910230: '1', caa1939fa4bdf4e4: '1'}
adapter random_forest: {0f8276db937d8373: '1', 32c1542f41a43b02: '1', 9808ca32632dae0d: '1',
  99ac5e907715a461: '1', 9e0147022c2c0d9e: '1', b726b835dc23cfaa: '1'}
adapter xgboost_classifier: {0a4b8a79374e5ffb: '1', 0fd48e34d2d63f05: '1', 5a9583e83e736152: '1',
  68cfaf44fc04b357: '1', 9d71f4dee7270d32: '1', d54cff82c6249407: '1'}
baselines: {13304adf035283ca: '1', 149a123fecd78bd5: '1', 1f740620a5e239d9: '1', 2baa618c63f684c5: '1',
  3435fbd1775698c7: '1', 6bcc94bb4b2def2c: '1', a5808c577b5eaf89: '1', ebbdc565b9cc5c30: '1'}
decide: {3da7bd5375e4d94a: '1', 6d688d2869463692: '2', 729f883d6cf55ab0: '3'}
decide inputs: {3f43e5ce8d74cd69: '1'}
network export: {003fa22edb9d6c8a: '1', 3612afcf63432338: '1', 44c57b513f59e2be: '1',
  7df53ec1a485a9fc: '1', 835e2dd0b30dca6c: '1', 909a6da26661d935: '1', 9f04f6b9a6a99195: '1',
  ad6f9cc5019b9709: '1', c15c3bd6756092a7: '1', cd39d4a6e732854f: '1', d119b2f717317e1f: '1'}
network search: {04888ad5a0a625ca: '1', 168367828e1f4af2: '1', 29515330bd9f3fa0: '1',
  2ca20e5854fd5759: '1', 532b02d55f09258c: '1', 55faa2bf3853cf2d: '1', 90dbb74632e7d8e8: '1',
  98d2d5e9d3b53dc7: '1', c4c144209040ddef: '1', db0f8583cf3656fe: '1', e8ba36fa05acc6b8: '1',
  f481e5cc81aa0ab9: '1'}
network training: {18d9480502bc4a97: '1', 198dc59c81af18e2: '1', 55fc80e5f2da27d1: '1',
  72b93671fe7bea9c: '1', 830019da244dcf85: '1', 8b2c85bd730f97ac: '1', 9728bcc532ed0581: '1',
  a5c561790ec26365: '1', a6949eed20207300: '1', af0d79f0e2bed6c2: '1'}
reader benchmarks: {00effe673025012d: '1', 239d9ebb86bc1f34: '1', 73ee36eba7083087: '1',
  78ec65fa3f800326: '1', 7ce0708a03d72dad: '1', c48f42e9c1c51446: '1', e16b3d66ccb23066: '1'}
search bayesian: {23ee3a8f98290daa: '1', 6f21575f2326bfbd: '1', 79092a6f9bdec142: '1',
  bfc361aa7ef2a336: '1', c6c26a0a66bafdc8: '1'}
search genetic: {5e13fb763c659b2b: '1', 82f85af4d1377782: '1', b88179919088611c: '1',
  ef1f033a7a92a98b: '1', ef9c8a07ec13e15f: '1', f436f22bb02b309c: '1'}
search grid: {01276f6a49fe3c4b: '1', 084869f8bc20f4f2: '1', 0fa2dec654fc341b: '1',
  8436c0fb878fd913: '1', e6c02147b7aace12: '1'}
search pruner: {b95f15b3dd323efa: '1'}
search random: {0d4dcb9ad8236ec3: '1', 0dec0400f4a1e7bc: '1', 12d82583753bc3ec: '1',
  6f8039e3fb256146: '1', ccb9fa01b120181b: '1'}
search sampler: {15011c1ea74837fd: '1', 15fb743ae128827e: '1', 8fe7a467cd28192d: '1',
  e1bd6b0eeb5c3a09: '1', e6bd8e55ec5721d2: '1'}
splitter group: {148e0349fdea035f: '1', 563301c5f146b549: '1', 8e72f99edd775338: '1',
  c7504a6f8abe3818: '1', ce940d3b2a35489a: '1'}
splitter random: {38031c6f9364053d: '1', 6c44e97f2d69060f: '1', 7fa6b097985df0c6: '1',
  9c45c3436d3ceee7: '1', b018c9e29e3e5975: '1'}
splitter time: {3e0b29e8179e352c: '1', 71f4228de253daa8: '1', aa7f9c2ecabd6b7f: '1',
  ca2cbc524ea7caa6: '1'}
tuning: {0270d75ed02909e3: '1', 046eabee863bde7d: '1', 159f9dbb3edff3d4: '1', 27ddd65f00fec673: '1',
  704a7491a2b16aef: '1', 85f7ccfcd905e800: '1', 89b6c54ef2548d36: '1', 951a6879af23befc: '1',
  ab0c337318ff8bad: '1', ac046a0d3707ef50: '1', b731906c46de8a09: '1', d9da69d30efa4493: '1',
  e1367854bce39e2c: '1'}
