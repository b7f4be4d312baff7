# Made from requirements/parsebench.in by `make lock ARGS=parsebench`.
name: parsebench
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
# pypi: anls-star==1.0.1 --hash=sha256:b64310dd0ac2454e011c8928ec5045eaa8a5eb2de95406c0417ea5360cb0cf66
# pypi: annotated-types==0.9.0 --hash=sha256:aaec44242fa1ca64010f6ee8b9f5c19108ad9d0ffed1bdf51a6676c639261ed0
# pypi: anyio==4.17.0 --hash=sha256:211f4001d0faeb9c51acbb0555f063aa074a1b19f93ae577af258c1a4b6db765
# pypi: apted==1.1.0 --hash=sha256:f74b64fe9efc735b8412d878f160386f407d0ecdb6b852eef46a67a06c325786
# pypi: attrs==26.2.0 --hash=sha256:8ce5fc34601b12750c76ec11f80e940ae90a292b2f881d7f20a2a5a7a6a5f410
# pypi: autoevals==0.6.2 --hash=sha256:9d48526393f54feebf96ec2024df1bbb48cbb696d89361795bec0e9fb3d0bdc8
# pypi: beautifulsoup4==4.15.0 --hash=sha256:d6f88de62e1d4e38ecb1077eb9724cd0eff29d2a08ca16a401e9b9e93f117cf9
# pypi: bleach==6.4.0 --hash=sha256:4b6b6a54fff2e69a3dde9d21cc6301220bee3c3cb792187d11403fd795031081
# pypi: certifi==2026.10.19.post1 --hash=sha256:1324c476b4811eff41a8bc2122cd0bbd4d9c7234c725446d99ab1612b3a7fdd2
# pypi: chevron==0.14.0 --hash=sha256:fbf996a709f8da2e745ef763f482ce2d311aa817d287593a5b990d6d6e4f0443
# pypi: click==8.5.1 --hash=sha256:8bb5376d2006950386f8c6427613334a2acadc5f559cb80e638d00b4df957e37
# pypi: distro==1.9.0 --hash=sha256:7bffd925d65168f85027d8da9af6bddab658135b840670a223589bc0c8ef02b2
# pypi: filelock==4.7.0 --hash=sha256:4683ff145006a0a568ae9ebcacedab5b7c36974ff1852beb8d24eb543b68769b
# pypi: fire==0.7.1 --hash=sha256:e43fd8a5033a9001e7e2973bab96070694b9f12f2e0ecf96d4683971b5ab1882
# pypi: fsspec==2027.1.0 --hash=sha256:296bea4b1d7c13fe12f1ad9c5920f3a4ea26ddb2d12fda671970b484a35cfe22
# pypi: fuzzysearch==0.8.1 --hash=sha256:e5f50962c6b1c3dfc6c8cdfd5e2604838c95cb10118e4cab518e5292e9e0b1c6
# pypi: h11==0.16.0 --hash=sha256:63cf8bbe7522de3bf65932fda1d9c2772064ffb3dae62d55932da54b31cb6c86
# pypi: hf-xet==1.9.0 --hash=sha256:bee514e2138b5c5a3e77297fe90cb87b436fd6f3cbdb0c780bf2b79d95a07caa
# pypi: httpcore==1.0.9 --hash=sha256:2d400746a40668fc9dec9810239072b40b4484b640a8c38fd654a024c7a1bf55
# pypi: httpcore2==2.19.1 --hash=sha256:273538e2baf70332e3448c7149fbbbedad01485fe6b304b730e175406a3f390f
# pypi: httpx==0.29.0 --hash=sha256:6734dcf742ced6e8018e45d3f9f7728975b6b3e1085a24f3e2c056069d858bd1
# pypi: httpx2==2.19.1 --hash=sha256:80923cbbe5b40f336d4782758997dc5988557bdb8e3ab834a310f025b72fd05a
# pypi: huggingface-hub==2.10.0 --hash=sha256:4726612cd16d3b1cb11c45ede828a9b829c064cf51c6fa0bc30b412306d0e4e5
# pypi: idna==3.22 --hash=sha256:31a31af1332d71003834bba75d6ace36b5c68932a27e803d745d3fb0e78988e4
# pypi: jsonschema==4.26.0 --hash=sha256:d489f15263b8d200f8387e64b4c3a75f06629559fb73deb8fdfb525f2dab50ce
# pypi: jsonschema-specifications==2025.9.1 --hash=sha256:98802fee3a11ee76ecaca44429fda8a41bff98b00a0f2838151b113f210cc6fe
# pypi: levenshtein==0.27.5 --hash=sha256:301446589c1051f3ee6436830241d53f3989325f60cff26e4eb2d4c2814d292a
# pypi: llama-cloud==2.21.0 --hash=sha256:2450c63b0d5cc50260db352432bb200dc74438f1ca2e8cfea0c62f70a71f8d72
# pypi: lxml==6.2.1 --hash=sha256:2f42f649a9d5939a73f2a09da4fce97f18f4017a7c54e07f14dcda3e710550a8 --hash=sha256:585fc40de519e0c54dc0cb6f187cbfe73668b81bd1c9a42e7210437b6bb4fe7e
# pypi: markdown==3.11.5 --hash=sha256:4bf779938bcae68e41a4dafe94d1162e15ceb29ef2812d2507642c82bc608151
# pypi: markdown-it-py==4.4.0 --hash=sha256:54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad
# pypi: markdown2==2.5.6 --hash=sha256:6008cc1b170ed25492ead055ad6057ec967167d35e4d8e1c91c7f338f24d1f37
# pypi: mdurl==0.1.2 --hash=sha256:84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8
# pypi: msgspec==0.23.0 --hash=sha256:9d6df6890bc48a2359172ba38dcdd2a8f4a53013bc68a0a6495f8b3c3d4e4024
# pypi: munkres==3.0.0 --hash=sha256:afc2264030a502183f97caa5becc4bf66bd5a0cd1d6dfd38812349ccc8486461
# pypi: numpy==2.6.0 --hash=sha256:36bd76d5de4638a9e9557e867de74853b309235e7fb4861a41ad8cc88b8c800a
# pypi: packaging==26.4 --hash=sha256:81383611a09c1bc0b08b76e0fd5829d7c6824c65b27a6aee339da133f4233ea2
# pypi: pandas==3.1.2 --hash=sha256:e197a15ffe7a712afedbbf28cd3d4149bbf1f08a2bfad48c86141fcf22ec5d01
# pypi: parse-bench==1.0.4 --hash=sha256:050535c95dcfd715ed0f135dceaaad1a9ef07fbd6980a2cf914a27ecf2531a68
# pypi: polyleven==0.12.0 --hash=sha256:676f4329aee8ebe8d2dd077d838e74a41ea61003b256582b1e9cdd8e4fb4a801
# pypi: pydantic==2.14.4 --hash=sha256:653a2ad9f6d8858529c77c72717d0ea991d6c6837fe683246b2f4b2bbfc3fadc
# pypi: pydantic-core==2.50.5 --hash=sha256:88b543705849d0c59343f97c38296dbf59eb7b3c9565bd4fe1ed638ba38da5ed
# pypi: pygments==2.21.1 --hash=sha256:25abec17e464ad42ce80606a0f2f9d9097c59868e168ec41f28620c1d74f15e6
# pypi: pypdfium2==5.16.1 --hash=sha256:d0267f03985910f8e43e7b59047a8e89a26c64d842c7f30e3328f560edcb2f98
# pypi: python-dateutil==4.0.0 --hash=sha256:a5e246f79eb80475e691bf93862cead98decd8a498cf53ba0516fcdc0f50dc1c
# pypi: python-dotenv==1.2.5 --hash=sha256:073c49d7fb901a4825ab4a42bb8c4b18e1a13b7b920344888a6f40dc1f9ae300
# pypi: python-levenshtein==0.27.5 --hash=sha256:da716ff072204e2a6432c68bd9ff92c3e7f1202e4a908640717f191dbb482693
# pypi: pyyaml==6.0.5 --hash=sha256:33a42822785818bfb7622680a044ac602ff6552c4fd42b126d6ffeee0829e041
# pypi: rapidfuzz==3.14.7 --hash=sha256:41ca02b7786688bf7597e09cd8f13f4882220277138c84b8ea126d0da1cb17d7
# pypi: referencing==0.37.0 --hash=sha256:381329a9f99628c9069361716891d34ad94af76e461dcb0335825aecc7692231
# pypi: regex==2027.1.8 --hash=sha256:259f96383785c1dc3a5a86a5afce54068723279e174c628c03f5a6eef911fdf3
# pypi: rich==15.0.0 --hash=sha256:33bd4ef74232fb73fe9279a257718407f169c09b78a87ad3d296f548e27de0bb
# pypi: rpds-py==2026.12.2 --hash=sha256:94f02e36e78c3da7d0b2121d5ceb98602c459f3ff73da535482ebf8d1579b60b
# pypi: scipy==1.18.1 --hash=sha256:ac0333bdf38309aa3dcbe7e3fa7ea29e7a2c37c6ea306a757b700ded8e4596ad
# pypi: sniffio==1.3.1 --hash=sha256:2f6da418d1f1e0fddd844478f41680e794e6051915791a034ff65e5f100525a2
# pypi: soupsieve==4.2 --hash=sha256:23d38ca16ddcbfaceb642cd3be6de70c312b613f2601688866d67d6d073f45fb
# pypi: termcolor==3.4.0 --hash=sha256:eacb73868bc126e423bce347b91a8bbe437851dd2ac6adaf917bfcb087b44d76
# pypi: tqdm==4.70.2 --hash=sha256:5420da0446299e28e4ffacbf567e78f76c304202c830ce2d8333284137ec592e
# pypi: truststore==0.10.5 --hash=sha256:9aaaedaefaf06d8b206278cf8b5012bc897f485a874503501e12d776df78951c
# pypi: typing-extensions==4.16.0 --hash=sha256:481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8
# pypi: typing-inspection==0.4.5 --hash=sha256:bc210535442b39e1bf2805e0c7a17dfd6a4ace760c84c7f7d16245d23a6b1c39
# pypi: tzdata==2026.6 --hash=sha256:0a10eec6e13ef16b627fabed9a5f2ba61a62b1c67f327305f4e7e412a70b4aec
# pypi: unidecode==1.4.0 --hash=sha256:c3c7606c27503ad8d501270406e345ddb480a7b5f38827eafe4fa82a137f0021
# pypi: webencodings==0.6.1 --hash=sha256:7fab6269c8bf237c657876b52058ccb182e861518d1c695c1a9aaa8c1c105d5b
