# Made from requirements/dev.in by `make lock ARGS=dev`.
name: dev
channels: [conda-forge]
dependencies:
  - _openmp_mutex=4.5=20_gnu  # linux-64 .conda 1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9
  - bzip2=1.0.8=hda65f42_10  # linux-64 .conda 1a0d382c515ebf55f8ee1f38c8b81bc95af5c2acc42ad53b66bc5df932032f96
  - ca-certificates=2026.10.18=hbd8a1cb_0  # noarch .conda d65aa0c8990f34e1e86e6b505c8a149fea6cfbfcccef087a77c0bcb0b4fbe159
  - ld_impl_linux-64=2.46.1=default_hbd61a6d_103  # linux-64 .conda 901649b1edbe841fd4ee7e2d491a05184ed540eb01cdae506872f344babc1d28
  - libexpat=2.8.5=hd2095e1_0  # linux-64 .conda 6de73033a7c5f712c9c5a54124e4581e025691029835e5bceaf10a333a7e7bc0
  - libffi=3.7.0=h81df57d_1  # linux-64 .conda c8c7583ef063bc3c430f1d48298e5ad24f796a35c22ed5b14183325825a61106
  - libgcc=16.2.0=ha9f2e26_7  # linux-64 .conda e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea
  - libgomp=16.2.0=he0feb66_7  # linux-64 .conda 92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758
  - liblzma=5.8.3=hb03c661_1  # linux-64 .conda 9787df8c22a59c9a70d3e5a10db9ad663485e75e9ccc3f09bd092cb7b95e0dab
  - libmpdec=4.0.0=hb03c661_2  # linux-64 .conda 46820b4a835e175940ae20bec00fdddaff804cda27a1408ab1b95e77a2196437
  - libpython=3.14.8=hd51c5da_102_cp314  # linux-64 .conda 8af871319cee737bf75913c7b6b2c65a0cc09376a8992dd80b3251d82066fc63
  - libsqlite=3.54.1=h0737f62_100  # linux-64 .conda 107ba2f9134b45a6fdaf8d2485f432e3a643fdfaf711a325d0c9139b580b3523
  - libstdcxx=16.2.0=h934c35e_7  # linux-64 .conda fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745
  - libuuid=2.42.4=hcfc3c73_0  # linux-64 .conda f34b8d1de9a2bf62476d8608057d9b8a918d97444236dc53a47128f2fae79041
  - libzlib=1.3.2=h25fd6f3_3  # linux-64 .conda eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736
  - ncurses=6.6=hdb14827_1  # linux-64 .conda 5d46557214ed184381dafe835b7c94a474a1c3b307a08a250b1ea4779b44ffb3
  - openssl=3.6.5=h781a0a9_0  # linux-64 .conda 9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c
  - pip=26.2.1=pyh145f28c_0  # noarch .conda 0f7021cfb3ff454c91a5e28e1f5060906a52c6d1cde3f879a7d03ac33c28b1c3
  - python=3.14.8=hcd007b5_102_cp314  # linux-64 .conda 32a39d6b85fd55d9949ea48d63887bef0dc61dca46d9844d4b409eb993460617
  - python_abi=3.14=9_cp314  # noarch .conda e7f8e965bbfb98e08feb2365cacdad8bb218fa5b5a0a2752f747287f425f213c
  - readline=8.3=hd6e31c0_1  # linux-64 .conda 01b3fe073a66e321970d09e04b388708f8cbdca5cdfbfcb7c9eeb470ad10383d
  - setuptools=84.0.0=pyh332efcf_0  # noarch .conda 9e200ee5f9ff19a4d94e4b51c4856d53dec849f91032f345cf0c6bc3d51a7183
  - tk=8.6.13=noxft_h1df4ec4_4  # linux-64 .conda a1a241d172c1ccab067ba245206dd048bc3c2d1b84504b53c9468e99adfc16a1
  - tzdata=2026c=h151e31d_0  # noarch .conda b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8
  - uv=0.12.21=h841d291_0  # linux-64 .conda 89dae92f8e08497e363634fb3906c62a2b09c8831845ad724a1d1e7a13acfdde
  - zstd=1.5.7=hb78ec9c_7  # linux-64 .conda 47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60
# pypi: aiofiles==25.1.0 --hash=sha256:abe311e527c862958650f9438e859c1fa7568a141b22abcd015e120e86a85695
# pypi: aiohappyeyeballs==2.7.1 --hash=sha256:9243213661e29250eb41368e5daa826fc017156c3b8a11440826b2e3ed376472
# pypi: aiohttp==3.14.5 --hash=sha256:94684b879ac1d71e4238850c99b62dc1b28d9086b156a2555f082010b85a865c --hash=sha256:efc21a454892828368b11c2c780de0ff8bc991f73f6b99c6b66e56205470929b
# pypi: aiosignal==1.4.0 --hash=sha256:053243f8b92b990551949e63930a839ff0cf0b0ebbe0597b0f3fb19e1a0fe82e
# pypi: anls-star==1.0.1 --hash=sha256:b64310dd0ac2454e011c8928ec5045eaa8a5eb2de95406c0417ea5360cb0cf66
# pypi: annotated-types==0.9.0 --hash=sha256:aaec44242fa1ca64010f6ee8b9f5c19108ad9d0ffed1bdf51a6676c639261ed0
# pypi: anyio==4.17.0 --hash=sha256:211f4001d0faeb9c51acbb0555f063aa074a1b19f93ae577af258c1a4b6db765
# pypi: apted==1.1.0 --hash=sha256:f74b64fe9efc735b8412d878f160386f407d0ecdb6b852eef46a67a06c325786
# pypi: argparse-dataclass==2.0.0 --hash=sha256:3ffc8852a88d9d98d1364b4441a712491320afb91fb56049afd8a51d74bb52d2
# pypi: ast-serialize==0.13.1 --hash=sha256:9f99786e0d62082a5b121b3437f3167562133711df22128de1e9886f57f0b226
# pypi: attrs==26.2.0 --hash=sha256:8ce5fc34601b12750c76ec11f80e940ae90a292b2f881d7f20a2a5a7a6a5f410
# pypi: autoevals==0.6.2 --hash=sha256:9d48526393f54feebf96ec2024df1bbb48cbb696d89361795bec0e9fb3d0bdc8
# pypi: beautifulsoup4==4.15.0 --hash=sha256:d6f88de62e1d4e38ecb1077eb9724cd0eff29d2a08ca16a401e9b9e93f117cf9
# pypi: black==26.12.0 --hash=sha256:d32b0d93fc87c254d8e6697eb17d1704ccd15447694f1391b2c27795de7c6192 --hash=sha256:ef0531f0cbdb6b121adadbac10823a9879d57a5352650989591be2f2305a1d2f
# pypi: bleach==6.4.0 --hash=sha256:4b6b6a54fff2e69a3dde9d21cc6301220bee3c3cb792187d11403fd795031081
# pypi: certifi==2026.10.19.post1 --hash=sha256:1324c476b4811eff41a8bc2122cd0bbd4d9c7234c725446d99ab1612b3a7fdd2
# pypi: chandra-ocr==0.2.0 --hash=sha256:11a9fffaa1afa8fb3be470205d4f8f0fd601c007f76e77aee76a7a290b8a8ed4
# pypi: charset-normalizer==3.5.3 --hash=sha256:26c6ad87bb79628954b52f8f7b9e18ab5cd9667546712ded9689fb7677e630d6 --hash=sha256:96e268b0cbda016ac519513294fcd17032264085b600abaac58b93049477e132 --hash=sha256:ee9de080e8d6221bbe4ba2667367b1cee0f47a53f60ffc5e431b698cd2f2b214
# pypi: chevron==0.14.0 --hash=sha256:fbf996a709f8da2e745ef763f482ce2d311aa817d287593a5b990d6d6e4f0443
# pypi: click==8.5.1 --hash=sha256:8bb5376d2006950386f8c6427613334a2acadc5f559cb80e638d00b4df957e37
# pypi: cloudpickle==3.1.3 --hash=sha256:1654f4f18e416447210a63c5c25a135d65a292156aa5fa519dfa4baf7726dddb
# pypi: conda-inject==1.3.2 --hash=sha256:6e641b408980c2814e3e527008c30749117909a21ff47392f07ef807da93a564
# pypi: configargparse==1.10.2 --hash=sha256:926e28ca8262f066dfeb6585e227a78f01bd3d7f3fb63fad1c8045c5da1401ac
# pypi: connection-pool==0.0.3 --hash=sha256:bf429e7aef65921c69b4ed48f3d48d3eac1383b05d2df91884705842d974d0dc
# pypi: defusedxml==0.7.1 --hash=sha256:a352e7e428770286cc899e2542b6cdaedb2b4953ff269a210103ec58f6198a61
# pypi: distro==1.9.0 --hash=sha256:7bffd925d65168f85027d8da9af6bddab658135b840670a223589bc0c8ef02b2
# pypi: docutils==0.22.4 --hash=sha256:d0013f540772d1420576855455d050a2180186c91c15779301ac2ccb3eeb68de
# pypi: dpath==2.2.0 --hash=sha256:b330a375ded0a0d2ed404440f6c6a715deae5313af40bbb01c8a41d891900576
# pypi: evalscope==1.14.1 --hash=sha256:ae4bb15908862d6ae22c9ffe2af3c11e8f446a0ea798912870178f4347ef90c4
# pypi: execnet==2.1.2 --hash=sha256:67fba928dd5a544b783f6056f449e5e3931a5c378b128bc18501f7ea79e296ec
# pypi: fastjsonschema==2.23.0 --hash=sha256:6ac01b2f1691e56a68ab68dc3648584024fcde7e849ce5a046aeff8f0b4f5f0d
# pypi: filelock==4.7.0 --hash=sha256:4683ff145006a0a568ae9ebcacedab5b7c36974ff1852beb8d24eb543b68769b
# pypi: filetype==1.2.0 --hash=sha256:7ce71b6880181241cf7ac8697a2f1eb6a8bd9b429f7ad6d27b8db9ba5f1c2d25
# pypi: fire==0.7.1 --hash=sha256:e43fd8a5033a9001e7e2973bab96070694b9f12f2e0ecf96d4683971b5ab1882
# pypi: frozenlist==1.8.0 --hash=sha256:0c18a16eab41e82c295618a77502e17b195883241c563b00f0aa5106fc4eaa0d --hash=sha256:cba69cb73723c3f329622e34bdbf5ce1f80c21c290ff04256cff1cd3c2036ed2
# pypi: fsspec==2027.1.0 --hash=sha256:296bea4b1d7c13fe12f1ad9c5920f3a4ea26ddb2d12fda671970b484a35cfe22
# pypi: fuzzysearch==0.8.1 --hash=sha256:e5f50962c6b1c3dfc6c8cdfd5e2604838c95cb10118e4cab518e5292e9e0b1c6
# pypi: gitdb==4.0.12 --hash=sha256:67073e15955400952c6565cc3e707c554a4eea2e428946f7a4c162fab9bd9bcf
# pypi: gitpython==3.3.4 --hash=sha256:86148582ce3a508868f1fc235c39b7f1ec54a1d6fe41750d9b2f09fe145c30b4
# pypi: greenlet==3.5.6 --hash=sha256:9a09d59bef1db94f384b5bcc2d523694d338f3df6b757aeeaf7baca5d0c0be88
# pypi: grimp==3.21 --hash=sha256:26cf16dc1f29b93a39d043251851dac021dfb6af99a3750b71d436ca45560391
# pypi: h11==0.16.0 --hash=sha256:63cf8bbe7522de3bf65932fda1d9c2772064ffb3dae62d55932da54b31cb6c86
# pypi: hf-xet==1.9.0 --hash=sha256:bee514e2138b5c5a3e77297fe90cb87b436fd6f3cbdb0c780bf2b79d95a07caa
# pypi: html5lib==1.1 --hash=sha256:0d78f8fde1c230e99fe37986a60526d7049ed4bf8a9fadbad5f00e22e58e041d
# pypi: httpcore==1.0.9 --hash=sha256:2d400746a40668fc9dec9810239072b40b4484b640a8c38fd654a024c7a1bf55
# pypi: httpcore2==2.18.5 --hash=sha256:596b56aa6c2a97119d8dceacb6bc7d0dbcd805ac9414d6aa680723bd8e32e06b
# pypi: httpx==0.29.0 --hash=sha256:6734dcf742ced6e8018e45d3f9f7728975b6b3e1085a24f3e2c056069d858bd1
# pypi: httpx-retries==0.6.0 --hash=sha256:d1e52a8f68a5df42de75ab89049d5020b2d0ab2f5f8bceacda008d12aa1257a3
# pypi: httpx2==2.18.5 --hash=sha256:61ad5fbbf0484998f5784bfab655fb378a2d6cdc19754436d1b65ad11921b146
# pypi: huggingface-hub==2.10.0 --hash=sha256:4726612cd16d3b1cb11c45ede828a9b829c064cf51c6fa0bc30b412306d0e4e5
# pypi: humanfriendly==10.1 --hash=sha256:4b81ab6caae69668d04ba85f5446bf193a96e98ecc585ed211043892e912ac87
# pypi: hypothesis==6.179.0 --hash=sha256:21f267fb0177161ecbab67cfdff05fa3a041814c919d24e2b78548924b40a572 --hash=sha256:e78f30df7401b9e4ed10e5ee32c5e1c52767e7e007010d6b49a589d2a0a050ec
# pypi: idna==3.22 --hash=sha256:31a31af1332d71003834bba75d6ace36b5c68932a27e803d745d3fb0e78988e4
# pypi: imagecodecs==2027.1.1 --hash=sha256:ec296990c8ec814bee60bef4fab3bf1ce05d24882bc360dc43f48a3931b79473
# pypi: immutables==0.21 --hash=sha256:b55ffaf0449790242feb4c56ab799ea7af92801a0a43f9e2f4f8af2ab24dfc4a
# pypi: import-linter==2.18 --hash=sha256:34977e6775593cbf33d687a89bb14416c2b64d17616fb133f960e33ea1883bac
# pypi: iniconfig==2.3.1 --hash=sha256:9121e2c1fdb355232495be3194c8dfe87ccc2d5dee45947b78e68f499790d7a7
# pypi: jieba==0.42.1 --hash=sha256:055ca12f62674fafed09427f176506079bc135638a14e23e25be909131928db2
# pypi: jinja2==3.1.6 --hash=sha256:85ece4451f492d0c13c5dd7c13a64681a86afae63a5f347908daf103ce6d2f67
# pypi: jiter==0.21.0 --hash=sha256:60c07388a4a4222a42d8b3dc9f003ef051436f546a7674ab85163c9e771cea9e
# pypi: joblib==1.6.0 --hash=sha256:3dbbf9f6e4b592a2357b854608e980fe6390d131d7a82f011a377ef2ebef7aba
# pypi: jsonschema==4.26.0 --hash=sha256:d489f15263b8d200f8387e64b4c3a75f06629559fb73deb8fdfb525f2dab50ce
# pypi: jsonschema-specifications==2025.9.1 --hash=sha256:98802fee3a11ee76ecaca44429fda8a41bff98b00a0f2838151b113f210cc6fe
# pypi: jupyter-core==5.9.1 --hash=sha256:ebf87fdc6073d142e114c72c9e29a9d7ca03fad818c5d300ce2adc1fb0743407
# pypi: levenshtein==0.27.5 --hash=sha256:301446589c1051f3ee6436830241d53f3989325f60cff26e4eb2d4c2814d292a
# pypi: librt==0.17.0 --hash=sha256:de7dd4d3ec15cf15299cd30839773f58d6dc109a057cb2c797bb11fba478721b
# pypi: llama-cloud==2.21.0 --hash=sha256:2450c63b0d5cc50260db352432bb200dc74438f1ca2e8cfea0c62f70a71f8d72
# pypi: loguru==0.8.0 --hash=sha256:e0fba09d6f76ba2d2f4bd1757122942f5a670c702e988b5efaeab99dacba0069
# pypi: lxml==6.2.1 --hash=sha256:2f42f649a9d5939a73f2a09da4fce97f18f4017a7c54e07f14dcda3e710550a8 --hash=sha256:585fc40de519e0c54dc0cb6f187cbfe73668b81bd1c9a42e7210437b6bb4fe7e
# pypi: markdown==3.11.5 --hash=sha256:4bf779938bcae68e41a4dafe94d1162e15ceb29ef2812d2507642c82bc608151
# pypi: markdown-it-py==4.4.0 --hash=sha256:54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad
# pypi: markdown2==2.5.6 --hash=sha256:6008cc1b170ed25492ead055ad6057ec967167d35e4d8e1c91c7f338f24d1f37
# pypi: markdownify==1.1.0 --hash=sha256:32a5a08e9af02c8a6528942224c91b933b4bd2c7d078f9012943776fc313eeef
# pypi: markupsafe==3.0.4 --hash=sha256:a8e9f292fcda89b324f2f5c91d13f1424a153e40fc2756f38ee23b15835ff300
# pypi: math-core==0.9.0 --hash=sha256:9ae70fb531ce3c90d32da231e16ebfd5acd98a49b1ddb2dd578f1cfd30e4532f
# pypi: mdurl==0.1.2 --hash=sha256:84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8
# pypi: mineru-vl-utils==2.1.3 --hash=sha256:728180a07a8bc615342040fae043f863a5a2d69e1b381a8ed045217d4b520b25
# pypi: msgspec==0.23.0 --hash=sha256:9d6df6890bc48a2359172ba38dcdd2a8f4a53013bc68a0a6495f8b3c3d4e4024
# pypi: multidict==7.3.0 --hash=sha256:59eeca80a385c149e0edc52565664287015d73c89bc16a92dbce6fca1544ff69 --hash=sha256:d1d864bdcc5bc0e1cbd1d0c2a4ade7ce7e5474955440a60fb1fd6d0196657fdb
# pypi: munkres==3.0.0 --hash=sha256:afc2264030a502183f97caa5becc4bf66bd5a0cd1d6dfd38812349ccc8486461
# pypi: mypy==2.5.0 --hash=sha256:605d38296399a280a6cd59a9adcaa5d07559895b165b097ba38a5aa2dc9ea1ca --hash=sha256:88211867b27b86e0ddaabe12a3f303a654679aa49b3b42f8f8774c5678b18370
# pypi: mypy-extensions==1.2.0 --hash=sha256:993e7a20aa5671eb41a7132cf555af30062da99729601601b9a8382b11cae768
# pypi: nbformat==5.11.1 --hash=sha256:cc6698fa75f4fab8755ead786317815f13a6fee3b53311c0abb1a8b51d52f7ec
# pypi: nh3==0.3.8 --hash=sha256:3e97326a8c7b537b5583aad483f249d7c8d0398fbf7b61a995fc508ffdc0d2ee
# pypi: nltk==3.10.4 --hash=sha256:769ba5413f265b7d3e87cd163cc28efa01e29eeef8bb6080bc907949d9fcfb51
# pypi: numpy==2.6.0 --hash=sha256:36bd76d5de4638a9e9557e867de74853b309235e7fb4861a41ad8cc88b8c800a
# pypi: olmocr==0.4.27 --hash=sha256:4c54b77d1e5dd487bcd60be26728dc07aa74f7fb3947bae4c697776bd500f480
# pypi: omni-bench-core==0.14.4 --hash=sha256:728dd4a8861c124a23d05db674c2235e0ad233172cfc059dfbcb73ca038bf9bf
# pypi: omni-parse-bench==1.14.0 --hash=sha256:7b1cfe714737d03d7a7fc3c8327418790ff7619422137cfc056be86d1a2053fd
# pypi: openai==3.80.0 --hash=sha256:bed05fdf04f5fd1358a853b78382e4a149001e5429f914a09269526ca0605764
# pypi: packaging==25.0 --hash=sha256:29572ef2b1f17581046b3a2227d5c611fb25ec70ca1ba8554b24b0e69331a484
# pypi: pandas==3.1.2 --hash=sha256:e197a15ffe7a712afedbbf28cd3d4149bbf1f08a2bfad48c86141fcf22ec5d01
# pypi: parse-bench==1.0.4 --hash=sha256:050535c95dcfd715ed0f135dceaaad1a9ef07fbd6980a2cf914a27ecf2531a68
# pypi: pathspec==1.1.1 --hash=sha256:a00ce642f577bf7f473932318056212bc4f8bfdf53128c78bbd5af0b9b20b189
# pypi: pillow==13.0.0 --hash=sha256:e91c2b1cbeae768c98752e67e717e283d68dae45717b41f2d91eaee648e37b7d
# pypi: pillow-heif==1.10.0 --hash=sha256:1c9d298af4f9b2d7212ce25e430e3495655d2ddf80f306f249ab203d11d2a800
# pypi: platformdirs==4.16.0 --hash=sha256:b1e850499b77dd0c1d949a34c72f54efa964c59e66eb94bcc9ea05ceeb33dc18
# pypi: playwright==1.66.1 --hash=sha256:e7914239af3b60589b8f6c19ee6fb04a9d65ee094d1be30e7e839f5e71440aa7
# pypi: pluggy==1.7.0 --hash=sha256:7dd7b0d8832ba3cb632c306926ded123429211b83641b35dc5c41ad2d34f9bec
# pypi: polyleven==0.12.0 --hash=sha256:676f4329aee8ebe8d2dd077d838e74a41ea61003b256582b1e9cdd8e4fb4a801
# pypi: propcache==0.5.4 --hash=sha256:62c60aec739ed00124573cce1178138fd690c7676352d67a37328c1cf51d7468 --hash=sha256:cc07876cfb079b6f6f36d21ce75784ad6c2c6b563eeac0ed26c2fa2669b85df9
# pypi: psutil==7.2.2 --hash=sha256:076a2d2f923fd4821644f5ba89f059523da90dc9014e85f8e45a5774ca5bc6f9
# pypi: pulp==3.3.2 --hash=sha256:631b166f72086971a9597f7a0233ababa99bb8d50a01cd543f7758be5a9f86c0
# pypi: py-rattler==0.30.2 --hash=sha256:6dfcae2273c57529c87c8a54c3a6cf3c4c0dcb152ce5ad1d912837acbaab40ba
# pypi: pyarrow==27.0.0 --hash=sha256:074845e705ba9f56a4ddbdd602a4e94ec55bce4c2c1055ac59112dfd43e76927
# pypi: pydantic==2.14.4 --hash=sha256:653a2ad9f6d8858529c77c72717d0ea991d6c6837fe683246b2f4b2bbfc3fadc
# pypi: pydantic-core==2.50.5 --hash=sha256:88b543705849d0c59343f97c38296dbf59eb7b3c9565bd4fe1ed638ba38da5ed
# pypi: pydantic-settings==2.17.1 --hash=sha256:b441d8782f8402383350d8fc3cbb65ada9a5777b1ee32006838652e538f75010
# pypi: pygments==2.21.1 --hash=sha256:25abec17e464ad42ce80606a0f2f9d9097c59868e168ec41f28620c1d74f15e6
# pypi: pylatexenc==2.11 --hash=sha256:e78e7391d6c104f1ed150e21cfaa58016cdb50aa54406a2eecb793649ffdfdd0
# pypi: pymupdf==1.26.3 --hash=sha256:454f38c8cf07eb333eb4646dca10517b6e90f57ce2daa2265a78064109d85555
# pypi: pypdf==7.5.0 --hash=sha256:4a2d8a663b2b8f05249e87b4081881b469dd63a2b070a5552b8d37ba5eae817e
# pypi: pypdfium2==5.16.1 --hash=sha256:d0267f03985910f8e43e7b59047a8e89a26c64d842c7f30e3328f560edcb2f98
# pypi: pyromark==0.10.3 --hash=sha256:19f27b8d9e6e36dd1744efdfae389c20eea992111147d061bebc71c1c25afb02 --hash=sha256:5fadb6f4700b05b4d0388731522dde1b838e1c26b1a0ebab3aa3a680d2aef11a
# pypi: pytest==9.2.0 --hash=sha256:07acdcf88ec174f907dc01af70bf52d49b014bbab03faeeade31c96b18c2e588
# pypi: pytest-timeout==2.4.0 --hash=sha256:c42667e5cdadb151aeb5b26d114aff6bdf5a907f176a007a30b940d3d865b5c2
# pypi: pytest-xdist==3.9.0 --hash=sha256:e382b84c0dbd00d6183b03ca2e10a1f39778e0fadc9f36a50096417bbb577186
# pypi: python-dateutil==4.0.0 --hash=sha256:a5e246f79eb80475e691bf93862cead98decd8a498cf53ba0516fcdc0f50dc1c
# pypi: python-dotenv==1.2.5 --hash=sha256:073c49d7fb901a4825ab4a42bb8c4b18e1a13b7b920344888a6f40dc1f9ae300
# pypi: python-levenshtein==0.27.5 --hash=sha256:da716ff072204e2a6432c68bd9ff92c3e7f1202e4a908640717f191dbb482693
# pypi: pytokens==0.4.1 --hash=sha256:26cef14744a8385f35d0e095dc8b3a7583f6c953c2e3d269c7f82484bf5ad2de --hash=sha256:dc74c035f9bfca0255c1af77ddd2d6ae8419012805453e4b0e7513e17904545d
# pypi: pyyaml==6.0.5 --hash=sha256:33a42822785818bfb7622680a044ac602ff6552c4fd42b126d6ffeee0829e041
# pypi: quickjs-ng==0.18.0.2 --hash=sha256:46f6d9e0340a00e091b07b34000ad88fcc647e39f65302b74bbfb3603e96f378
# pypi: rapidfuzz==3.14.7 --hash=sha256:41ca02b7786688bf7597e09cd8f13f4882220277138c84b8ea126d0da1cb17d7
# pypi: referencing==0.37.0 --hash=sha256:381329a9f99628c9069361716891d34ad94af76e461dcb0335825aecc7692231
# pypi: regex==2026.12.32 --hash=sha256:6afd61f6c95e54ab157b773278de2e30b614e2a20cc959b114ec9cca89cae527
# pypi: requests==2.34.2 --hash=sha256:2a0d60c172f83ac6ab31e4554906c0f3b3588d37b5cb939b1c061f4907e278e0
# pypi: rich==15.0.0 --hash=sha256:33bd4ef74232fb73fe9279a257718407f169c09b78a87ad3d296f548e27de0bb
# pypi: rpds-py==2026.12.2 --hash=sha256:94f02e36e78c3da7d0b2121d5ceb98602c459f3ff73da535482ebf8d1579b60b
# pypi: ruff==0.17.9 --hash=sha256:51327ad6beaf014f6e9c346f2e5f37a9cc5a31199f016bded0a60f020eeb8004
# pypi: scipy==1.18.1 --hash=sha256:ac0333bdf38309aa3dcbe7e3fa7ea29e7a2c37c6ea306a757b700ded8e4596ad
# pypi: shfmt-py==4.3.0 --hash=sha256:030c3cb46b7ed3a03245b926d39b1bd481ae47e88596619c60708c0cf4fdcda8
# pypi: six==1.17.0 --hash=sha256:4721f391ed90541fddacab5acf947aa0d3dc7d27b2e1e8eda2be8970586c3274
# pypi: smart-open==7.7.1 --hash=sha256:cb62dc45f519bf39b612564d326d2a17556f3a6056e3c3a86a07215d670d45bc
# pypi: smmap==5.0.3 --hash=sha256:c106e05d5a61449cf6ba9a1e650227ecfb141590d2a98412103ff35d89fc7b2f
# pypi: snakefmt==2.1.0 --hash=sha256:0b40e563d21b09e6ea7224f260145b2f2061ace9ada2a4cbdf1deb8c8ce5592d
# pypi: snakemake==9.27.2 --hash=sha256:f30612a48908466c7c1f9bc46f946e186427dfa5eef06ccb874e73bec2f2f08a
# pypi: snakemake-executor-plugin-slurm==2.8.0 --hash=sha256:9b7fdb89261cee00a499d592f408d985ff64ae89916ece768d0506eb848ab58c
# pypi: snakemake-executor-plugin-slurm-jobstep==0.6.1 --hash=sha256:120e122ee1317257bd9608a2a458527ad9fe4520aa1a86109e9ce2ac322321ef
# pypi: snakemake-interface-common==1.23.0 --hash=sha256:43bb10102d07149f27787dfc65a7342b86ff772973e7f9ca4940c89cb412a11e
# pypi: snakemake-interface-executor-plugins==9.4.0 --hash=sha256:d335c093185897e4e3654a39bab3a6f1c57dc1a54f998c92bd2d88640ab4a05e
# pypi: snakemake-interface-logger-plugins==2.1.0 --hash=sha256:601e3e0770dd1b460c1dcb7bd33f4fc2eb8af5016634b80d985cb993f674ef46
# pypi: snakemake-interface-report-plugins==1.3.0 --hash=sha256:78da3931f70e79eef51e5645a40b172929e555fe4d86ff45d6b856e521a379db
# pypi: snakemake-interface-scheduler-plugins==2.0.2 --hash=sha256:b9ddfa508bd480711de1770dfb24f3b813cfa3cd0f862f0127ef721ae5346915
# pypi: snakemake-interface-storage-plugins==4.4.1 --hash=sha256:6e075f448543cc3d0cb1ee5e6e5a83af9761e7085f3ce0922011685d098f231e
# pypi: sniffio==1.3.1 --hash=sha256:2f6da418d1f1e0fddd844478f41680e794e6051915791a034ff65e5f100525a2
# pypi: sortedcontainers==2.4.0 --hash=sha256:a163dcaede0f1c021485e957a39245190e74249897e2ae4b2aa38595db237ee0
# pypi: soupsieve==4.2 --hash=sha256:23d38ca16ddcbfaceb642cd3be6de70c312b613f2601688866d67d6d073f45fb
# pypi: sqlalchemy==2.0.59 --hash=sha256:134fce1b81b3ab31bd9f29006ab864a761dfdd172fadfc6bface07a1a9f98f7e --hash=sha256:9a63ea6b887e39b8f60c49198df5484cf4b6d1b5091c61983edfdeeee0ac4a95
# pypi: sqlmodel==0.0.37 --hash=sha256:2137a4045ef3fd66a917a7717ada959a1ceb3630d95e1f6aaab39dd2c0aef278
# pypi: tabulate==0.10.0 --hash=sha256:f0b0622e567335c8fabaaa659f1b33bcb6ddfe2e496071b743aa113f8774f2d3
# pypi: tenacity==9.3.0 --hash=sha256:0b14cc83844d49c9ade2a7d8e3c9c8a46896ba82e2c73e46e25e61d60b7d0fe5
# pypi: termcolor==3.4.0 --hash=sha256:eacb73868bc126e423bce347b91a8bbe437851dd2ac6adaf917bfcb087b44d76
# pypi: throttler==1.2.3 --hash=sha256:241ea3e97438dec4dc2f31ddc56dbd96262787a9b1d0598adfcc0bada1134b66
# pypi: tqdm==4.70.2 --hash=sha256:5420da0446299e28e4ffacbf567e78f76c304202c830ce2d8333284137ec592e
# pypi: traitlets==5.16.1 --hash=sha256:f775618166caa0396c8e337099240f2bd3e5e917d203b2e6fbe21a58d3cb1f6b
# pypi: truststore==0.10.5 --hash=sha256:9aaaedaefaf06d8b206278cf8b5012bc897f485a874503501e12d776df78951c
# pypi: typing-extensions==4.16.0 --hash=sha256:481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8
# pypi: typing-inspection==0.4.5 --hash=sha256:bc210535442b39e1bf2805e0c7a17dfd6a4ace760c84c7f7d16245d23a6b1c39
# pypi: tzdata==2026.6 --hash=sha256:0a10eec6e13ef16b627fabed9a5f2ba61a62b1c67f327305f4e7e412a70b4aec
# pypi: unicodedata2==18.0.0 --hash=sha256:10b7d43f7ebd9afdb9ad666ecd3529a4ab3204fb9ab34144d0e1894f16997be2
# pypi: unidecode==1.4.0 --hash=sha256:c3c7606c27503ad8d501270406e345ddb480a7b5f38827eafe4fa82a137f0021
# pypi: urllib3==2.8.1 --hash=sha256:12e17a1ecf5a4b92c85b50e43c624b039033bf0ffadb98f77cd8e53fa57b0435
# pypi: uv==0.14.1 --hash=sha256:95742d9e737d89a0e196341fa93908a31714da6a1f1473dfac493e2ff2860c32
# pypi: webencodings==0.6.1 --hash=sha256:7fab6269c8bf237c657876b52058ccb182e861518d1c695c1a9aaa8c1c105d5b
# pypi: wrapt==2.5.2 --hash=sha256:59b7e6d1dea7c3f38bab21954f587499c27c16ea537058eee4add6e4da1780ea --hash=sha256:61eb54e9540ea522c2c4752a57549a83d3c67e6704ed708403d28e067aaf90f0
# pypi: yarl==1.25.1 --hash=sha256:30eec96e8a91bd588ce897c9543f6d5d8d34b28fbcba28a4dedf20ebeae9fe57 --hash=sha256:681c758b0490f9e96b78e5fa8e8dc6e648e9185bb6eaebe73183c33ea0c445f3
# pypi: yte==1.9.5 --hash=sha256:77dd11936df76a366ac05c1186185720dc0a464e111890966af98313cbdac3de
