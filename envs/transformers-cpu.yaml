# Made from requirements/transformers-cpu.in by `make lock ARGS=transformers-cpu`.
name: transformers-cpu
channels: [conda-forge]
dependencies:
  - _openmp_mutex=4.5=8_kmp_llvm  # linux-64 .conda b8de006376660eb12c7fc40803c97e1480bf4bc1253f0d59694b12f81b52fe14
  - bzip2=1.0.8=hda65f42_10  # linux-64 .conda 1a0d382c515ebf55f8ee1f38c8b81bc95af5c2acc42ad53b66bc5df932032f96
  - ca-certificates=2026.10.18=hbd8a1cb_0  # noarch .conda d65aa0c8990f34e1e86e6b505c8a149fea6cfbfcccef087a77c0bcb0b4fbe159
  - cpython=3.14.8=py314hd8ed1ab_102  # noarch .conda bf062db3f461ebb91b77ab4cea6841049dbe9d13c513a9ca2a101fa8ddea76a2
  - filelock=4.2.0=pyhd8ed1ab_0  # noarch .conda d403ff057b7b3368008636a2695b579a6e3afbfc6c08af62fe3bf33394a212ce
  - fmt=12.1.0=h76c4fd7_1  # linux-64 .conda 25d14a197601fdd616f2e501431b52887e69b31e7defbc1679381d718357ceb7
  - fsspec=2026.9.0=pyhd8ed1ab_0  # noarch .conda 7d17272012e7479ba58f8a72b522d3e88e6837a04a111a278ff417aa82364255
  - gmp=6.3.0=hfd2156b_3  # linux-64 .conda f36c336efc874f346a53a9011f67e997f9faac505562cc18c13b6d399cfe61c7
  - gmpy2=2.3.2=py314h1867f89_0  # linux-64 .conda 8bdfdd83392c8cf6c4e4d310e64578bd6918d725b0e1512ba728bb722f4e65e2
  - jinja2=3.1.6=pyhcf101f3_1  # noarch .conda fc9ca7348a4f25fed2079f2153ecdcf5f9cf2a0bc36c4172420ca09e1849df7b
  - ld_impl_linux-64=2.46.1=default_hbd61a6d_103  # linux-64 .conda 901649b1edbe841fd4ee7e2d491a05184ed540eb01cdae506872f344babc1d28
  - libabseil=20260107.1=cxx17_h7b12aa8_0  # linux-64 .conda a7a4481a4d217a3eadea0ec489826a69070fcc3153f00443aa491ed21527d239
  - libblas=3.11.0=6_h5875eb1_mkl  # linux-64 .conda a73ec64c0f60a7733f82a679342bdad88e0230ba8243b12ece13a23aded431f4
  - libcblas=3.11.0=6_hfef963f_mkl  # linux-64 .conda d98a39a8e61af301bf67bf3fb946baff9686864886560cdd48d5259c080c58a5
  - libexpat=2.8.5=hd2095e1_0  # linux-64 .conda 6de73033a7c5f712c9c5a54124e4581e025691029835e5bceaf10a333a7e7bc0
  - libffi=3.7.0=h81df57d_1  # linux-64 .conda c8c7583ef063bc3c430f1d48298e5ad24f796a35c22ed5b14183325825a61106
  - libgcc=16.2.0=ha9f2e26_7  # linux-64 .conda e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea
  - libhwloc=2.15.0=default_hd7c4d0c_1001  # linux-64 .conda a140f8b94caad6ea27e9deba66a74ae2566976591db8a867677c652add6ee5a0
  - libiconv=1.18=h0cb94f2_3  # linux-64 .conda f943117edb9cd4d9c61cc972eee5a34291dc55ea7a6e9e38da104995841cbcb6
  - liblapack=3.11.0=6_h5e43f62_mkl  # linux-64 .conda 8715428e721a63880d4e548375a744f177200a5161aec3ebe533f33eaf7ec3a5
  - liblzma=5.8.3=hb03c661_1  # linux-64 .conda 9787df8c22a59c9a70d3e5a10db9ad663485e75e9ccc3f09bd092cb7b95e0dab
  - libmpdec=4.0.0=hb03c661_2  # linux-64 .conda 46820b4a835e175940ae20bec00fdddaff804cda27a1408ab1b95e77a2196437
  - libprotobuf=6.33.5=h538a264_2  # linux-64 .conda eb296398f05e3c1d0df2b616e7dd58b1d764540b5241ecf796480cdf82b29d2a
  - libpython=3.14.8=hd51c5da_102_cp314  # linux-64 .conda 8af871319cee737bf75913c7b6b2c65a0cc09376a8992dd80b3251d82066fc63
  - libsqlite=3.54.1=h0737f62_100  # linux-64 .conda 107ba2f9134b45a6fdaf8d2485f432e3a643fdfaf711a325d0c9139b580b3523
  - libstdcxx=16.2.0=h934c35e_7  # linux-64 .conda fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745
  - libtorch=2.10.0=cpu_mkl_h7058990_103  # linux-64 .conda 92d93119edc7a058987a72984e07a434f999031fcc7a0c851d28cb87c372128a
  - libuuid=2.42.4=hcfc3c73_0  # linux-64 .conda f34b8d1de9a2bf62476d8608057d9b8a918d97444236dc53a47128f2fae79041
  - libuv=1.52.1=h280c20c_1  # linux-64 .conda 67761d0206f84140047a367eaf9befe03a7e157a29ee25aee0047b40801cc6b6
  - libxml2=2.15.4=ha7a5771_1  # linux-64 .conda ef0f51a53d5f5d8a0aa8a71115a36b1bb3cd3ac95d65ced2cbfec7f1f08229b0
  - libxml2-16=2.15.4=hbdfff7e_1  # linux-64 .conda 642d5d650a5f877a13ca60b720ae88643a145a30fb7a1065fd96c370595a5e2c
  - libzlib=1.3.2=h25fd6f3_3  # linux-64 .conda eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736
  - llvm-openmp=23.1.3=h7148c6a_1  # linux-64 .conda 250d9e8413c3e45a97626e03125fcce2c172b41bcb8e6226717c467d6e9327c9
  - markupsafe=3.0.4=py314hd42368d_0  # linux-64 .conda 870ba1b58d763062a69bafe4095d177405a60927f84703c991c72550370da405
  - mkl=2025.3.1=h0e700b2_12  # linux-64 .conda ed9609e4687c64532d829e466eda9fa1a8ae25938144fba3a3a20df804d796fd
  - mpc=1.4.0=ha2cb11d_1  # linux-64 .conda 3d56733fe0f44159787ad086d5e7bdab8b69e6a5a9b6b873a8beb3519f3d8d07
  - mpfr=4.2.2=ha2cb11d_1  # linux-64 .conda 0be79ef2ee536e0c5d3ddb4a52bbae9f26d08560623299f33db2f4c4a17c525a
  - mpmath=1.3.0=pyhd8ed1ab_1  # noarch .conda 7d7aa3fcd6f42b76bd711182f3776a02bef09a68c5f117d66b712a6d81368692
  - ncurses=6.6=hdb14827_1  # linux-64 .conda 5d46557214ed184381dafe835b7c94a474a1c3b307a08a250b1ea4779b44ffb3
  - networkx=3.7=pyhc364b38_0  # noarch .conda 9458e13767779d5db48c035ba27a1af843fde5187d34c17b60076e18835e8637
  - numpy=2.5.5=py314hd3a7d6b_0  # linux-64 .conda 2a1cffe53747ab78dd32e8078eddb3b53f700b737e451ae21ffc40dcfe04179a
  - onemkl-license=2025.3.1=hf2ce2f3_12  # linux-64 .conda bdc5e2eec18512a21ab330d5b2b3dd8b285410f4076efc5379a2ef193d81b832
  - openssl=3.6.5=h781a0a9_0  # linux-64 .conda 9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c
  - optree=0.19.0=py314h9891dd4_0  # linux-64 .conda 620379ebc27e1c43b9a8defdb167442a3413de949a464305443833db32ba7a83
  - pip=26.2.1=pyh145f28c_0  # noarch .conda 0f7021cfb3ff454c91a5e28e1f5060906a52c6d1cde3f879a7d03ac33c28b1c3
  - pybind11=3.0.1=pyh7a1b43c_0  # noarch .conda 2558727093f13d4c30e124724566d16badd7de532fd8ee7483628977117d02be
  - pybind11-abi=11=hc364b38_1  # noarch .conda 9e7fe12f727acd2787fb5816b2049cef4604b7a00ad3e408c5e709c298ce8bf1
  - pybind11-global=3.0.1=pyhc7ab6ef_0  # noarch .conda f11a5903879fe3a24e0d28329cb2b1945127e85a4cdb444b45545cf079f99e2d
  - python=3.14.8=hcd007b5_102_cp314  # linux-64 .conda 32a39d6b85fd55d9949ea48d63887bef0dc61dca46d9844d4b409eb993460617
  - python_abi=3.14=9_cp314  # noarch .conda e7f8e965bbfb98e08feb2365cacdad8bb218fa5b5a0a2752f747287f425f213c
  - pytorch=2.10.0=cpu_mkl_py314_h6018c46_103  # linux-64 .conda 20425e2b3ea470d3d9062f2e3b8a3eeaa26e6ed2321ebcd35c8440c42b7691ba
  - pytorch-cpu=2.10.0=cpu_mkl_hd61e0f4_103  # linux-64 .conda e14e2c02f199461f3d3be03079f3b196714e725f31c72786eef0beb3d6ea8e64
  - readline=8.3=hd6e31c0_1  # linux-64 .conda 01b3fe073a66e321970d09e04b388708f8cbdca5cdfbfcb7c9eeb470ad10383d
  - setuptools=84.0.0=pyh332efcf_0  # noarch .conda 9e200ee5f9ff19a4d94e4b51c4856d53dec849f91032f345cf0c6bc3d51a7183
  - sleef=3.9.0=ha0421bc_0  # linux-64 .conda 57afc2ab5bdb24cf979964018dddbc5dfaee130b415e6863765e45aed2175ee4
  - sympy=1.14.0=pyh2585a3b_106  # noarch .conda 1c8057e6875eba958aa8b3c1a072dc9a75d013f209c26fd8125a5ebd3abbec0c
  - tbb=2023.1.0=haa8c3ee_2  # linux-64 .conda 5e47c01ea6c2bea041b78b4e45b3135b80bfc015533ec44e4c2d2326a755f8ba
  - tk=8.6.13=noxft_h1df4ec4_4  # linux-64 .conda a1a241d172c1ccab067ba245206dd048bc3c2d1b84504b53c9468e99adfc16a1
  - typing-extensions=4.16.0=h69aa097_0  # noarch .conda b141933ece3518f6d7b75dfb59451e2f26b405a44c18e2518a83e9a02e09315c
  - typing_extensions=4.16.0=pyhcf101f3_0  # noarch .conda 2d888f90af0686044882c74193ec80a90ec1943145d94a7b1b048958acda1848
  - tzdata=2026c=h151e31d_0  # noarch .conda b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8
  - uv=0.12.21=h841d291_0  # linux-64 .conda 89dae92f8e08497e363634fb3906c62a2b09c8831845ad724a1d1e7a13acfdde
  - zstd=1.5.7=hb78ec9c_7  # linux-64 .conda 47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60
# pypi: aiohappyeyeballs==2.7.1 --hash=sha256:9243213661e29250eb41368e5daa826fc017156c3b8a11440826b2e3ed376472
# pypi: aiohttp==3.14.5 --hash=sha256:94684b879ac1d71e4238850c99b62dc1b28d9086b156a2555f082010b85a865c --hash=sha256:efc21a454892828368b11c2c780de0ff8bc991f73f6b99c6b66e56205470929b
# pypi: aiosignal==1.4.0 --hash=sha256:053243f8b92b990551949e63930a839ff0cf0b0ebbe0597b0f3fb19e1a0fe82e
# pypi: annotated-doc==0.0.7 --hash=sha256:6bc31bbbec6dfaaedc1676dbc11dbda96fe22a2b5c400e9ebad113fec44a9dc6
# pypi: annotated-types==0.9.0 --hash=sha256:aaec44242fa1ca64010f6ee8b9f5c19108ad9d0ffed1bdf51a6676c639261ed0
# pypi: anyio==4.17.0 --hash=sha256:211f4001d0faeb9c51acbb0555f063aa074a1b19f93ae577af258c1a4b6db765
# pypi: attrs==26.2.0 --hash=sha256:8ce5fc34601b12750c76ec11f80e940ae90a292b2f881d7f20a2a5a7a6a5f410
# pypi: click==8.5.1 --hash=sha256:8bb5376d2006950386f8c6427613334a2acadc5f559cb80e638d00b4df957e37
# pypi: frozenlist==1.8.0 --hash=sha256:0c18a16eab41e82c295618a77502e17b195883241c563b00f0aa5106fc4eaa0d --hash=sha256:cba69cb73723c3f329622e34bdbf5ce1f80c21c290ff04256cff1cd3c2036ed2
# pypi: h11==0.16.0 --hash=sha256:63cf8bbe7522de3bf65932fda1d9c2772064ffb3dae62d55932da54b31cb6c86
# pypi: hf-xet==1.9.0 --hash=sha256:bee514e2138b5c5a3e77297fe90cb87b436fd6f3cbdb0c780bf2b79d95a07caa
# pypi: httpcore2==2.19.1 --hash=sha256:273538e2baf70332e3448c7149fbbbedad01485fe6b304b730e175406a3f390f
# pypi: httpx2==2.19.1 --hash=sha256:80923cbbe5b40f336d4782758997dc5988557bdb8e3ab834a310f025b72fd05a
# pypi: huggingface-hub==2.10.0 --hash=sha256:4726612cd16d3b1cb11c45ede828a9b829c064cf51c6fa0bc30b412306d0e4e5
# pypi: idna==3.22 --hash=sha256:31a31af1332d71003834bba75d6ace36b5c68932a27e803d745d3fb0e78988e4
# pypi: kernels==0.19.4 --hash=sha256:44ef7dd579af28c3b47116b2ab4e031d19a07aa2a36aca9ba94ac72b8d6e30ea
# pypi: markdown-it-py==4.4.0 --hash=sha256:54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad
# pypi: mdurl==0.1.2 --hash=sha256:84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8
# pypi: msgspec==0.23.0 --hash=sha256:9d6df6890bc48a2359172ba38dcdd2a8f4a53013bc68a0a6495f8b3c3d4e4024
# pypi: multidict==7.3.0 --hash=sha256:59eeca80a385c149e0edc52565664287015d73c89bc16a92dbce6fca1544ff69 --hash=sha256:d1d864bdcc5bc0e1cbd1d0c2a4ade7ce7e5474955440a60fb1fd6d0196657fdb
# pypi: packaging==26.4 --hash=sha256:81383611a09c1bc0b08b76e0fd5829d7c6824c65b27a6aee339da133f4233ea2
# pypi: pillow==13.0.0 --hash=sha256:e91c2b1cbeae768c98752e67e717e283d68dae45717b41f2d91eaee648e37b7d
# pypi: propcache==0.5.4 --hash=sha256:62c60aec739ed00124573cce1178138fd690c7676352d67a37328c1cf51d7468 --hash=sha256:cc07876cfb079b6f6f36d21ce75784ad6c2c6b563eeac0ed26c2fa2669b85df9
# pypi: pydantic==2.14.4 --hash=sha256:653a2ad9f6d8858529c77c72717d0ea991d6c6837fe683246b2f4b2bbfc3fadc
# pypi: pydantic-core==2.50.5 --hash=sha256:88b543705849d0c59343f97c38296dbf59eb7b3c9565bd4fe1ed638ba38da5ed
# pypi: pygments==2.21.1 --hash=sha256:25abec17e464ad42ce80606a0f2f9d9097c59868e168ec41f28620c1d74f15e6
# pypi: pyyaml==6.0.5 --hash=sha256:33a42822785818bfb7622680a044ac602ff6552c4fd42b126d6ffeee0829e041
# pypi: regex==2027.1.8 --hash=sha256:259f96383785c1dc3a5a86a5afce54068723279e174c628c03f5a6eef911fdf3
# pypi: rich==15.0.0 --hash=sha256:33bd4ef74232fb73fe9279a257718407f169c09b78a87ad3d296f548e27de0bb
# pypi: safetensors==0.8.0 --hash=sha256:fd6f3f93c9a0a7cc2788ee63fb763353d4bd2e89b0751bc78fcf7dda00bea774
# pypi: shellingham==1.5.4 --hash=sha256:7ecfff8f2fd72616f7481040475a65b2bf8af90a56c89140852d1120324e8686
# pypi: tokenizers==0.23.3 --hash=sha256:376851d22bcf9d650a5c3090bb83e6cf9e895fbf0595369fa4cd43c1f69b5f87
# pypi: tomlkit==0.15.3 --hash=sha256:a83ce6de3b648e68dd9b50aabadad749ba823eb58b1d026f3c0a283c4767a9c1
# pypi: tqdm==4.70.2 --hash=sha256:5420da0446299e28e4ffacbf567e78f76c304202c830ce2d8333284137ec592e
# pypi: transformers==5.27.1 --hash=sha256:fa82934c056b7cbec8f5db14b2a9ed6ea80ca9e61594f35e434ce208ed5f3ca8
# pypi: truststore==0.10.5 --hash=sha256:9aaaedaefaf06d8b206278cf8b5012bc897f485a874503501e12d776df78951c
# pypi: typer==0.37.1 --hash=sha256:69d0208700c49a3a89d08bf8b2fcfaddf2b74e445236f615bbeb77dffa8c928a
# pypi: typing-inspection==0.4.5 --hash=sha256:bc210535442b39e1bf2805e0c7a17dfd6a4ace760c84c7f7d16245d23a6b1c39
# pypi: yarl==1.25.1 --hash=sha256:30eec96e8a91bd588ce897c9543f6d5d8d34b28fbcba28a4dedf20ebeae9fe57 --hash=sha256:681c758b0490f9e96b78e5fa8e8dc6e648e9185bb6eaebe73183c33ea0c445f3
